package driver

import (
	"errors"
	"iter"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/rollout"
)

// withTrueStatus gives the newest turn as in progress exactly if it still runs.
// One that seems to have died is read again: its process may have finished it
// and left between the read and the look at the lock.
func (o *operation) withTrueStatus(thread string, turns iter.Seq2[appserver.Turn, error]) iter.Seq2[appserver.Turn, error] {
	return func(yield func(appserver.Turn, error) bool) {
		read := func(trusted bool) (done bool) {
			newest := true
			for turn, err := range turns {
				if newest && err == nil && turn.Unfinished() {
					if o.stillRunning(thread, turn) {
						turn.Status = appserver.TurnInProgress
					} else if !trusted {
						return false
					}
				}
				if newest = false; !yield(turn, err) {
					break
				}
			}
			return true
		}
		if !read(false) {
			read(true)
		}
	}
}

// stillRunning reports whether an unfinished turn is so for good reason.
// One that runs in another process reads as interrupted, as does one whose
// process died; only the writer lock tells them apart.
func (o *operation) stillRunning(thread string, turn appserver.Turn) bool {
	if turn.Status != string(api.Interrupted) || o.Lease == nil {
		return true
	}
	if loaded := o.s.Loaded.get(o.place(thread)); loaded != nil && loaded.conn == o.Lease.Conn {
		return false
	}
	if o.seen.ID == thread && o.seen.Status.Type != appserver.StatusNotLoaded {
		return false // this App Server has the thread, and would say inProgress
	}
	state := holder.Of(o.home.Files(o.Lease.Conn), thread)
	// Before a Send is settled the model has waited for quiet, and where no
	// lock can be seen that has to do.
	return state.Held || !state.Known && o.Chat.Flight == ""
}

// readMirror reads the newest turns, and only until the mirror is full.
func (o *operation) readMirror(e model.Effect) model.Result {
	var turns iter.Seq2[appserver.Turn, error]
	if e.Route.Remote() {
		turns = o.turnsOnNode(e)
	} else {
		turns = homes.TurnsBack(o.ctx, o.Lease.Conn, e.Thread, homes.NativePage)
	}
	var (
		builder mirror.Builder
		result  model.Result
		read    int
	)
	cutting := e.Turn != ""
	for turn, err := range o.withTrueStatus(e.Thread, turns) {
		if err != nil {
			return misread(e, err)
		}
		read++
		if cutting {
			if cutting = turn.ID != e.Turn; !cutting && !begins(turn, o.anchor) {
				return failure(errNoCut(o.anchor))
			}
			continue
		}
		if read == 1 && turn.Status == appserver.TurnInProgress {
			continue
		}
		if result.Marker == "" {
			result.Marker = turn.ID
		}
		if !builder.Add(turn) {
			break
		}
	}
	switch {
	case cutting:
		return failure(errNoCut(o.anchor))
	case read == 0 && homes.LacksHistory(o.seen) && o.Req.Verb == model.Continue:
		return failure(explain.NoHistory(e.Thread))
	}
	o.mirror = o.scrubbed(builder.Messages())
	if o.Req.Verb == model.Continue {
		o.NewDetails = store.Details{Title: o.seen.Name, Cwd: o.seen.Cwd}
		if cwd := o.Agent.Harness.Cwd; cwd != "" && !e.Route.Remote() {
			o.NewDetails.Cwd = cwd
		}
	}
	return result
}

func (o *operation) scrubbed(messages []mirror.Message) []mirror.Message {
	for i := range messages {
		messages[i].Failure = o.scrub(messages[i].Failure)
	}
	return messages
}

func (o *operation) scrub(text string) string {
	if o.Lease == nil {
		return explain.Scrub(text, "")
	}
	// An App Server that we did not start has a home of its own choosing.
	return explain.Scrub(text, o.Lease.Info().CodexHome)
}

// readTail reads the turns that the Chat's log does not account for.
func (o *operation) readTail(e model.Effect) model.Result {
	result := model.Result{Marker: e.Turn}
	// Only messages are kept, since a turn's items hold on to its whole page.
	var tail [][]mirror.Message
	newest := true
	for turn, err := range o.withTrueStatus(e.Thread, homes.TurnsBack(o.ctx, o.Lease.Conn, e.Thread, 1)) {
		if err != nil {
			return misread(e, err)
		}
		if turn.ID == e.Turn {
			break
		}
		// After a native revert the marker is gone, but earlier turns are known.
		if known, err := o.logged(turn.ID); err != nil {
			return failure(err)
		} else if known {
			break
		}
		running := newest && turn.Status == appserver.TurnInProgress
		messages := o.scrubbed(mirror.Visible(turn))
		// A killed Codex may have written more of its last turn than is shown
		// before a load, so the marker must not pass a turn that looks empty.
		unshown := newest && len(messages) == 0 && o.s.Loaded.get(o.place(e.Thread)) == nil
		if newest = false; running || unshown {
			result.Seen.Active = running
			continue
		}
		if len(tail) == 0 {
			result.Marker = turn.ID
		}
		tail = append(tail, messages)
		if e.Send != "" && slices.ContainsFunc(messages, func(m mirror.Message) bool { return m.ClientID == e.Send }) {
			result.Found = true
			if e.Send == o.Req.Send && o.running != "" {
				o.ended = o.endingOf(turn, messages)
			}
		}
	}
	slices.Reverse(tail)
	o.arrived = slices.Concat(tail...)
	if e.Send != "" && !result.Found && !result.Seen.Active {
		var err error
		if result.Kept, err = o.inRollout(e); err != nil {
			return misread(e, err)
		}
		o.kept = e.Send
	}
	return result
}

// inRollout reports whether the rollout has the Send's text in a turn after the
// marker that neither the log nor Codex shows. Where the rollout cannot be read,
// only a load of the thread can tell.
func (o *operation) inRollout(e model.Effect) (kept bool, err error) {
	file, err := o.rolloutOf(e.Thread)
	switch {
	case errors.Is(err, api.ErrIneligible):
		return false, nil
	case err != nil:
		return false, err
	}
	var sent store.Message
	err = o.s.Store.View(o.ctx, func(r store.Reader) (err error) {
		sent, err = r.MessageBySend(o.Req.Key, e.Send)
		return err
	})
	if err != nil {
		return false, explain.Store(err)
	}
	turns, err := rollout.TurnsWithPrompt(o.ctx, file, sent.Text, e.Turn)
	if err != nil {
		return false, o.ctx.Err()
	}
	for _, turn := range turns {
		// Another client's message may have the same text.
		if slices.ContainsFunc(o.arrived, func(m mirror.Message) bool { return m.Turn == turn && m.Role == mirror.User }) {
			continue
		}
		if earlier, err := o.logged(turn); err != nil || !earlier {
			return err == nil, err
		}
	}
	return false, nil
}

// logged reports whether the Chat's log has the turn to its end.
func (o *operation) logged(turn string) (known bool, err error) {
	err = o.s.Store.View(o.ctx, func(r store.Reader) error {
		messages, err := r.MessagesOfTurn(o.Req.Key, turn)
		known = slices.ContainsFunc(messages, func(m store.Message) bool { return m.Status != "" && !m.Imported })
		return err
	})
	if err != nil {
		return false, explain.Store(err)
	}
	return known, nil
}
