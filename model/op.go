package model

import "reflect"

// Request starts an operation. The caller's write scope is checked before it
// may name a Chat at all; the rights that depend on the Chat are checked here.
type Request struct {
	Verb Verb
	// Owner names this operation in its claims. One that follows another at once,
	// as for [Verdict.Next], keeps its owner and so its claim.
	Owner string
	Admin bool
	// Supervision is false when supervision is switched off.
	Supervision bool
	// Sandboxed is true when the Chat's agent may not run turns on a node.
	Sandboxed bool
	// Owned is true when the Chat's node keeps its turns through a lost link.
	Owned bool
	// Compacts makes the turn of a Relay a compaction.
	Compacts bool

	Key, Agent     string
	Route          Route
	Thread, Turn   string
	Child, Message string
	// Send names the operation's turn, and is the idempotency key of its message.
	Send string
	// When says what a Send does if the Chat is running a turn.
	When When
	// Mode is that of the Chat that a Continue makes.
	Mode Mode
	// Maker is the owner of the Duplicate whose fork is to be discarded.
	Maker string

	// Cut is true for a Chat that was forked, and so keeps the history that it has.
	Cut bool
	// Allowed is the provider, beside its source's, that may get the Chat's mirror.
	Allowed string
	// Tools fingerprints the tools that the Chat's thread was made with, if known.
	Tools string

	// Confirmed is the caller's word that no other runner uses the thread.
	Confirmed, DryRun bool
}

// When is what a Send does while another turn runs. The zero value is refused.
type When string

// The ways to wait.
const (
	IntoTurn  When = "steer"
	AfterTurn When = "queue"
)

// Op is an operation in flight. It is a value: stepping one leaves it usable.
type Op struct {
	vars
	// next takes the result of the effect in flight.
	next step
	// then is where a shared run of steps goes on, and unloaded where unload does.
	then, unloaded sequel
}

type (
	step   func(*Op, Result) Effect
	sequel func(*Op) Effect
)

// vars are compared, so they hold no slice. Lists are joined by listMark.
type vars struct {
	Request
	verdict Verdict
	// awaiting is the kind of the effect in flight.
	awaiting Kind
	// chat is the record as this operation last read or wrote it.
	chat Chat
	// loaded is a subscription that must be given up if the operation ends now,
	// and leaving the one that it is giving up.
	loaded, leaving string
	// orphan is a thread whose intent this operation took out of the record.
	orphan string
	// content was read from Codex and waits for its commit.
	content Content

	hold      Claim
	anchor    Anchor
	policy    string
	selection Selection
	lineage   Lineage
	family    string
	// refreshed is the policy of a fork's creation, if nothing has followed it.
	refreshed string
	// cold means that the thread must be resumed, and shared that other clients
	// may use its App Server.
	cold, shared bool
	// optional marks a commit whose failure does not end the operation.
	optional bool

	turn    turn
	tail    tail
	copying copying
}

const listMark = "\x00"

// Begin starts an operation.
func Begin(req Request) (Op, Effect) {
	o := Op{vars: vars{Request: req}}
	effect := o.begin()
	return o, effect
}

func (o *Op) begin() Effect {
	traits := o.Verb.Traits()
	if traits.refused != nil {
		if reason := traits.refused(o.Request); reason != "" {
			return o.refuse(reason, o.Thread)
		}
	}
	return o.transact(traits.first)
}

// Step takes the result of the last effect and returns the next one.
func (o Op) Step(r Result) (Op, Effect) {
	optional := o.optional
	o.optional = false
	if o.awaiting == Transact && r.Ledger == nil && !optional {
		// The record is safe at every commit, so a failed one ends the
		// operation just as a crash would.
		effect := o.fail(r)
		return o, effect
	}
	effect := o.next(&o, r)
	return o, effect
}

// Verdict tells how the operation ended, once it has given [Done].
func (o Op) Verdict() Verdict { return o.verdict }

// Identity is comparable, and equal for operations that will act alike.
type Identity struct {
	vars                 vars
	next, then, unloaded uintptr
}

// Identity lets an explorer recognise a state that it has seen.
func (o Op) Identity() Identity {
	return Identity{o.vars, reflect.ValueOf(o.next).Pointer(), reflect.ValueOf(o.then).Pointer(), reflect.ValueOf(o.unloaded).Pointer()}
}

func (o *Op) do(effect Effect, next step) Effect {
	o.awaiting, o.next = effect.Kind, next
	return effect
}

func (o *Op) write(effect Effect, next step) Effect {
	effect.Fenced = true
	return o.do(effect, next)
}

func (o *Op) transact(next step) Effect { return o.do(Effect{Kind: Transact}, next) }

// tryToTransact steps next with no Ledger if the commit fails.
func (o *Op) tryToTransact(next step) Effect {
	o.optional = true
	return o.transact(next)
}

// retry starts the operation over once another's brief claim may have ended.
func (o *Op) retry() Effect {
	return o.do(Effect{Kind: Pause}, func(o *Op, r Result) Effect {
		if r.failed() {
			return o.fail(r)
		}
		*o = Op{vars: vars{Request: o.Request}}
		return o.begin()
	})
}

// blame keeps the first reason, since later ones come from cleaning up.
func (o *Op) blame(v Verdict) {
	if o.verdict.Reason == "" {
		o.verdict = v
	}
}

func (o *Op) blameEffect(r Result) {
	if r.Outcome == Uncertain {
		o.blame(Verdict{Reason: Uncertain, Err: r.Err})
	}
	o.blame(Verdict{Reason: Failed, Err: r.Err})
}

func (o *Op) refuse(reason Reason, subject string) Effect {
	o.blame(Verdict{Reason: reason, Subject: subject})
	return o.end()
}

// fail ends the operation on a failed effect.
func (o *Op) fail(r Result) Effect {
	o.blameEffect(r)
	if r.Outcome == Uncertain && o.awaiting != Transact {
		return o.retire((*Op).end)
	}
	return o.end()
}

// finish ends the operation with the outcome of its last effect.
func (o *Op) finish(r Result) Effect {
	if r.failed() {
		return o.fail(r)
	}
	return o.end()
}

// end gives up the operation's subscription, if it has one, and finishes.
func (o *Op) end() Effect {
	if o.loaded != "" {
		return o.unload((*Op).end)
	}
	o.then, o.unloaded = nil, nil
	return o.do(Effect{Kind: Done}, nil)
}
