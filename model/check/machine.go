package check

import (
	"errors"

	"github.com/codexsup/go-sdk/model"
)

// position numbers a model.Op together with the effect that it waits for.
type position uint32

// machine runs the real model.Op. It keeps each distinct one once, and since
// a step is pure it remembers where each reply led.
type machine struct {
	stops     []*stop
	positions map[stopKey]position
	followed  map[replyAt]position
}

type stopKey struct {
	op     model.Identity
	effect model.Effect
}

type replyAt struct {
	at    position
	reply reply
}

// stop is an operation at a position, with its effect in small numbers.
type stop struct {
	op model.Op
	model.Effect
	// write is zero for an effect that is no native write.
	write      uint8
	route      uint8
	thread     threadID
	turn, send message
	pair       pair
	policy     policy
}

func newMachine() *machine {
	return &machine{stops: make([]*stop, 1), positions: map[stopKey]position{}, followed: map[replyAt]position{}}
}

func (m *machine) locate(op model.Op, e model.Effect) position {
	key := stopKey{op.Identity(), e}
	at, known := m.positions[key]
	if !known {
		at = position(len(m.stops))
		m.positions[key] = at
		m.stops = append(m.stops, &stop{
			op: op, Effect: e, write: writes.ids[e.Kind], route: routes.id(e.Route), thread: threadNames.id(e.Thread),
			turn: messageNames.id(e.Turn), send: messageNames.id(e.Send), pair: pairs.id(e.Selection), policy: policyNames.id(e.Policy),
		})
	}
	return at
}

func (m *machine) follow(at position, r reply) position {
	next, known := m.followed[replyAt{at, r}]
	if !known {
		next = m.locate(m.stops[at].op.Step(r.expand(m.stops[at].Kind)))
		m.followed[replyAt{at, r}] = next
	}
	return next
}

// reply is a model.Result in small numbers.
type reply struct {
	outcome                        model.Outcome
	thread, parent                 threadID
	turn, marker, last             message
	pair                           pair
	policy, warm                   policy
	shared, fresh, found, kept     bool
	stale, stirred, changed, blind bool
	completed, missed, commands    bool
	news                           model.News
	send, opener                   message
	arrived                        [maxTurns]message
	seen                           sighting
}

type sighting struct {
	thread                                           threadID
	missing, archived, loaded, active, errored, held bool
}

var errFault = errors.New("the effect failed")

func (r reply) expand(kind model.Kind) model.Result {
	full := model.Result{
		Outcome: r.outcome, Thread: r.thread.String(), Turn: r.turn.String(), Selection: pairs.value(r.pair),
		Lineage: model.Lineage{Parent: r.parent.String(), Last: r.last.String()},
		Policy:  r.policy.String(), Warm: r.warm.String(), Shared: r.shared, Fresh: r.fresh, Marker: r.marker.String(), Found: r.found, Kept: r.kept,
		Stale: r.stale, Stirred: r.stirred, Changed: r.changed, Blind: r.blind, Completed: r.completed, Missed: r.missed, Commands: r.commands,
		News: r.news, Send: r.send.String(), Opener: model.Opener{Item: r.opener.String()},
	}
	for _, m := range r.arrived {
		if m != 0 {
			full.Arrived = append(full.Arrived, m.String())
		}
	}
	seen := model.Sighting{
		Thread: r.seen.thread.String(), Missing: r.seen.missing, Archived: r.seen.archived, Interactive: r.seen.thread != spawned,
		Loaded: r.seen.loaded, Active: r.seen.active, Errored: r.seen.errored, Held: r.seen.held,
	}
	switch {
	case r.outcome != model.Accepted:
		full.Err = errFault
	case r.seen.thread == 0:
	case kind == model.ListDescendants:
		full.Descendants = []model.Sighting{seen}
	default:
		full.Seen = seen
	}
	return full
}
