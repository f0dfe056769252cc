package driver

import (
	"cmp"
	"errors"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/rollout"
)

// arrival is what a thread has that its Chat's log has not.
type arrival struct {
	rows []store.Message
	// end is that of the turn in the record, if there is one, and native its id in Codex.
	end    *turns.Ending
	native string
	usage  *appserver.TokenUsage
	// revertedAfter, if set, is the last message that is known to be in the thread.
	revertedAfter *int64
	// renamed gives the native ids of turns that ran on a node from here.
	renamed map[string]string
}

// tailReader is one ReadTail.
type tailReader struct {
	*operation
	e      model.Effect
	result model.Result
	read   arrival
	// witness is what was seen of the turn in the record while it ran.
	witness turns.Snapshot
	// fresh has the rows of each new turn, newest first.
	fresh [][]store.Message
}

// readTail reads the turns that the Chat's log does not account for.
func (o *operation) readTail(e model.Effect) model.Result {
	t := &tailReader{operation: o, e: e, result: model.Result{Marker: e.Turn}}
	err := t.findWitness()
	if err == nil {
		err = t.readTurns()
	}
	if err == nil && o.Chat.Route.Remote() {
		err = t.matchOwnTurns()
	}
	slices.Reverse(t.fresh)
	t.read.rows, t.read.native = slices.Concat(t.fresh...), t.witness.Native
	t.result.Arrived, t.result.Content = clientIDs(t.read.rows), &t.read
	if err == nil && e.Send != "" && !slices.Contains(t.result.Arrived, e.Send) {
		err = t.searchRollout()
	}
	if err != nil {
		return misread(e, err)
	}
	if own := o.run; own.sent() && own.ended == nil {
		own.ended = t.read.end
	}
	return t.result
}

func (t *tailReader) findWitness() error {
	if t.run.sent() {
		t.witness = turns.Snapshot{Progress: t.run.Progress(), Native: t.run.native}
		t.read.end, t.read.usage = t.run.ended, t.witness.Usage
		return nil
	}
	if t.Chat.Running() == "" {
		return nil
	}
	return t.view(func(r store.Reader) (err error) {
		t.witness, _, err = turns.Shared.Get(r, t.Req.Key, t.Chat.Running())
		return err
	})
}

func (t *tailReader) view(read func(store.Reader) error) error {
	if err := t.s.Store.View(t.ctx, read); err != nil {
		return explain.Store(err)
	}
	return nil
}

func (t *tailReader) readTurns() error {
	count, marker := 0, ""
	for turn, err := range t.turnsOf(t.e, 1) {
		if err != nil {
			return err
		}
		if count++; turn.ID == t.e.Turn {
			t.result.Marker = cmp.Or(marker, turn.ID)
			return nil
		}
		// After a native revert the marker is gone, but earlier turns are known.
		switch last, err := t.logged(turn.ID); {
		case err != nil:
			return err
		case last != 0:
			t.result.Marker, t.read.revertedAfter = cmp.Or(marker, turn.ID), &last
			return nil
		}
		rows, running := t.rowsOf(turn)
		// A killed Codex may have written more of its last turn than is shown
		// before a load, so the marker must not pass a turn that looks empty.
		if count == 1 && (running || len(rows) == 0 && t.s.Loaded.get(t.place(t.e.Thread)) == nil) {
			t.result.Seen.Active = running
			continue
		}
		marker, t.fresh = cmp.Or(marker, turn.ID), append(t.fresh, rows)
	}
	if t.e.Turn != "" && t.showsWholeThread(count) {
		t.result.Marker, t.read.revertedAfter = marker, new(int64)
	}
	t.result.Marker = cmp.Or(marker, t.result.Marker)
	return nil
}

// showsWholeThread reports whether finding none of the log's turns means that all
// were reverted. Codex also shows no turns of a rollout that has lost its index.
func (t *tailReader) showsWholeThread(count int) bool {
	if t.Chat.Route.Remote() {
		return count > 0 && count < maxNodeTail
	}
	// A Chat that has changed threads has turns that were never in this one.
	if len(t.Chat.Former) > 0 {
		return false
	}
	thread, err := t.home.ReadThread(t.ctx, t.Lease.Conn, t.e.Thread)
	return err == nil && (reverted(thread) || thread.HistoryMode != "paginated")
}

// rowsOf makes the log's messages of a native turn.
func (t *tailReader) rowsOf(turn appserver.Turn) (rows []store.Message, running bool) {
	steps := turns.StepsOf(turn)
	ours := turn.ID == t.witness.Native || t.e.Send != "" && slices.ContainsFunc(steps, func(s turns.Step) bool { return s.Send == t.e.Send })
	status, failure := endOf(turn)
	end := turns.Ending{Result: api.Result{Status: status}, Failure: t.scrub(failure)}
	switch running = turn.Status == appserver.TurnInProgress; {
	case ours && t.run.sent() && t.run.ended != nil:
		// Codex's list may lag behind the events that were heard to their end.
		if end = *t.run.ended; running || turn.Unfinished() {
			steps = t.witness.Steps
		}
		running = false
	case running:
		return nil, true
	case ours && status == api.Interrupted:
		end.Cause = cmp.Or(t.witness.Cause, api.CauseLost)
	}
	if ours {
		steps = turns.Merge(turns.WithSteered(steps, t.witness.Steps), t.witness.Steps)
	}
	rows = end.Rows(turn.ID, steps)
	for i := range rows {
		if rows[i].Time = max(turn.StartedAt, turn.CompletedAt) * 1000; rows[i].Role == mirror.User {
			rows[i].Time = turn.StartedAt * 1000
		}
	}
	if ours {
		end.Text = turns.AnswerIn(rows)
		t.read.end, rows = &end, withPlan(rows, t.witness.Plan)
	}
	return rows, running
}

// logged returns the last message of a turn that the log has to its end, or 0.
func (t *tailReader) logged(turn string) (last int64, err error) {
	err = t.view(func(r store.Reader) error {
		messages, err := r.MessagesOfTurn(t.Req.Key, turn)
		for _, m := range messages {
			if m.Status != "" && !m.Reverted && ofOwnThread(t.Chat, m) {
				last = m.ID
			}
		}
		return err
	})
	return last, err
}

// searchRollout looks for the Send's text in a turn after the marker that neither
// the log nor Codex shows.
func (t *tailReader) searchRollout() error {
	if t.run.sent() && t.run.ended != nil && t.run.ended.Status == api.Failed {
		return nil // Codex has refused the message
	}
	file, err := t.rolloutOf(t.e.Thread)
	if t.result.Blind = errors.Is(err, api.ErrIneligible); t.result.Blind {
		return nil
	} else if err != nil {
		return err
	}
	var sent store.Message
	err = t.view(func(r store.Reader) (err error) {
		sent, err = r.MessageBySend(t.Req.Key, t.e.Send)
		return err
	})
	if err != nil {
		return err
	}
	found, err := rollout.TurnsWithPrompt(t.ctx, file, sent.Text, t.e.Turn)
	if t.result.Blind = err != nil || sent.Text == ""; t.result.Blind {
		return t.ctx.Err()
	}
	for _, turn := range found {
		// Another client's message may have the same text.
		if slices.ContainsFunc(t.read.rows, func(m store.Message) bool { return m.Turn == turn && m.Role == mirror.User }) {
			continue
		}
		last, err := t.logged(turn)
		if t.result.Kept = err == nil && last == 0; t.result.Kept {
			t.read.end = cmp.Or(t.read.end, &turns.Ending{Result: api.Result{Status: api.Interrupted, Cause: api.CauseLost}})
		}
		if err != nil || t.result.Kept {
			return err
		}
	}
	return nil
}

// ofOwnThread reports whether the message's turn is one of the Chat's thread. Only
// a branch's mirror is not: a full Chat's fork keeps the ids of its source's turns.
func ofOwnThread(chat store.Chat, m store.Message) bool {
	return !m.Imported || chat.Mode != "" || chat.Source == chat.Thread
}
