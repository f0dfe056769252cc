package main

import (
	"cmp"
	"strings"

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
	// said is the start of the message that is being printed, and saying its id.
	said   strings.Builder
	saying string
	spoke  bool
	// showsUser is for a turn whose message was typed elsewhere.
	showsUser bool
	// ownStop says that this caller stopped the turn.
	ownStop bool
	// asked is the item of the latest request, which has shown its diff.
	asked  string
	turnID string
	tally  tally
}

func newEventView(a *app, aside *console.Stream) *eventView {
	return &eventView{a: a, aside: entryView{out: aside}, begun: map[string]bool{}}
}

func (v *eventView) following() bool { return v.aside.out == v.a.Out }

func (v *eventView) print(event codexsup.Event) error {
	v.turnID = cmp.Or(event.TurnID, v.turnID)
	return v.a.printLine(event, func() { v.show(event) })
}

func (v *eventView) show(event codexsup.Event) {
	// What a spawned descendant says is for its parent to read.
	own := event.ThreadID == "" || v.following()
	if event.Type == codexsup.EventDelta {
		if own {
			if v.begun[event.ItemID], v.spoke = true, true; v.saying != event.ItemID {
				v.saying = event.ItemID
				v.said.Reset()
			}
			v.said.WriteString(event.Text)
			v.a.Out.Printf("%s", event.Text)
		}
		return
	}
	switch {
	case event.Type == codexsup.EventNotice:
		v.a.Out.EndLine()
		v.a.warn("%s", event.Text)
	case event.Type == codexsup.EventReverted:
		v.a.Out.EndLine()
		v.aside.out.Paint(console.Yellow, "\n(turns were reverted; the newest that is left follows)\n")
		clear(v.begun)
	case event.Type == codexsup.EventDone:
		v.end(event)
	case event.Type == codexsup.EventItem && event.Entry != nil && own:
		v.item(*event.Entry)
	case event.Type == codexsup.EventRequest && event.Request != nil:
		v.asked = event.Request.ItemID
	case event.Type == codexsup.EventPlan && event.Plan != nil && own:
		v.a.Out.EndLine()
		v.aside.plan(*event.Plan)
	case event.ThreadID == "":
		v.tally.note(event)
	}
}

func (v *eventView) item(entry codexsup.Entry) {
	begun := v.begun[entry.ID]
	switch {
	case entry.Type == appserver.ItemReasoning:
	case v.following() && !begun && entry.Status != "inProgress":
		v.aside.show(entry)
	case entry.Type == appserver.ItemUserMessage:
		if v.begun[entry.ID] = true; v.showsUser && !begun {
			v.a.Out.EndLine()
			v.aside.show(entry)
			v.aside.out.Printf("\n")
		}
	case entry.Type == appserver.ItemAgentMessage:
		if !begun && entry.Text != "" {
			v.spoke = true
			v.a.Out.Printf("%s", entry.Text)
		} else if rest, follows := strings.CutPrefix(entry.Text, v.said.String()); follows && v.saying == entry.ID {
			// The deltas of a turn in another process may stop short of the whole.
			v.said.WriteString(rest)
			v.a.Out.Printf("%s", rest)
		}
		v.a.Out.EndLine()
	default:
		v.a.Out.EndLine()
		if v.begun[entry.ID] = true; !begun {
			v.aside.toolStart(entry)
		}
		if entry.ID == v.asked && !v.following() {
			entry.Diff = ""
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
	switch {
	case done.Status == codexsup.Failed, done.Error != nil:
		v.a.showError(v.aside.out, cmp.Or(done.Error, codexsup.ErrTurnFailed))
	case v.ownStop:
		v.aside.end(done.Status, "", "")
	default:
		v.aside.end(done.Status, done.Cause, "")
	}
	v.tally.show(v.aside.out)
	v.tally = tally{}
	clear(v.begun)
}
