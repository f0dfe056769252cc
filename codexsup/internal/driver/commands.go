package driver

import (
	"context"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/model"
)

// commandWait is how long Codex gets to confirm that a stopped turn's commands have ended.
const commandWait = 2 * time.Second

// commands are the ids of the turn's commands that have begun and not ended.
func (t *localTurn) commands() (ids []string) {
	for id, entry := range t.open {
		if entry.Type == appserver.ItemCommand {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// endCommands leaves alone what earlier turns began, such as a server. A command
// whose end Codex does not confirm is shown as unknown.
func (o *operation) endCommands(e model.Effect) model.Result {
	t := o.run.venue.(*localTurn)
	terminals, err := t.thread.conn.ListBackgroundTerminals(o.s.Life.Alive, e.Thread)
	var result model.Result
	var ended []string
	for _, terminal := range terminals {
		if _, ours := t.open[terminal.ItemID]; ours && result.Err == nil {
			result = o.wrote(e, t.thread.conn.TerminateBackgroundTerminal(o.s.Life.Alive, nil, e.Thread, terminal.ProcessID))
			ended = append(ended, terminal.ItemID)
		}
	}
	if result.Err == nil {
		t.awaitEnds(ended)
	}
	for _, id := range t.commands() {
		entry := t.open[id]
		entry.Status = turns.Unknown
		if t.unapproved[id] && err == nil && !slices.Contains(ended, id) {
			entry.Status = "declined"
		} else {
			o.run.Notice("Codex did not confirm the end of this command, so it may still run: " + entry.Title)
		}
		o.run.Emit(api.Event{Type: api.EventItem, ItemID: id, Entry: &entry})
	}
	return result
}

// awaitEnds hears the ends of commands, and holds all else for the next turn.
func (t *localTurn) awaitEnds(ids []string) {
	ctx, cancel := context.WithTimeout(t.o.s.Life.Alive, commandWait)
	defer cancel()
	running := func(id string) bool {
		_, open := t.open[id]
		return open
	}
	for slices.ContainsFunc(ids, running) || t.thread.events.Pending() > 0 && ctx.Err() == nil {
		event, err := t.thread.receive(ctx)
		switch {
		case err != nil:
			return
		case event.Method == appserver.EventItemCompleted && running(event.ItemID):
			t.hearItem(event, "")
		default:
			t.thread.hold(event)
		}
	}
}
