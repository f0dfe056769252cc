package main

import (
	"cmp"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

// eventView prints turns as they run. The assistant's words are the result.
type eventView struct {
	a *app
	// aside takes everything else: standard error, unless the turn is another's.
	aside entryView
	// begun has the items of which a part has been printed.
	begun map[string]bool
	spoke bool
}

func newEventView(a *app, aside *console.Stream) *eventView {
	return &eventView{a: a, aside: entryView{out: aside}, begun: map[string]bool{}}
}

func (v *eventView) following() bool { return v.aside.out == v.a.Out }

func (v *eventView) print(event codexsup.Event) error {
	return v.a.printLine(event, func() { v.show(event) })
}

func (v *eventView) show(event codexsup.Event) {
	// What a spawned descendant says is for its parent to read.
	own := event.ThreadID == "" || v.following()
	if event.Type == codexsup.EventDelta {
		if own {
			v.begun[event.ItemID], v.spoke = true, true
			v.a.Out.Printf("%s", event.Text)
		}
		return
	}
	switch {
	case event.Type == codexsup.EventNotice:
		v.a.Out.EndLine()
		v.a.warn("%s", event.Text)
	case event.Type == codexsup.EventDone:
		v.end(event)
	case event.Type == codexsup.EventItem && event.Entry != nil && own:
		v.item(*event.Entry)
	}
}

func (v *eventView) item(entry codexsup.Entry) {
	begun := v.begun[entry.ID]
	switch {
	case entry.Type == appserver.ItemReasoning:
	case v.following() && !begun && entry.Status != "inProgress":
		v.aside.show(entry)
	case entry.Type == appserver.ItemUserMessage:
	case entry.Type == appserver.ItemAgentMessage:
		if !begun && entry.Text != "" {
			v.spoke = true
			v.a.Out.Printf("%s", entry.Text)
		}
		v.a.Out.EndLine()
	default:
		v.a.Out.EndLine()
		if v.begun[entry.ID] = true; !begun {
			v.aside.toolStart(entry)
		}
		if entry.Status != "inProgress" {
			v.aside.toolEnd(entry)
		}
	}
}

func (v *eventView) end(done codexsup.Event) {
	// A command's answer, and a turn that had ended before, come with no deltas.
	if !v.spoke && !v.following() {
		v.a.Out.Printf("%s", done.Text)
	}
	v.a.Out.EndLine()
	switch done.Status {
	case codexsup.Interrupted:
		v.aside.out.Paint(console.Yellow, "(interrupted)\n")
	case codexsup.Failed:
		v.a.showError(v.aside.out, cmp.Or(done.Error, codexsup.ErrTurnFailed))
	}
	clear(v.begun)
}
