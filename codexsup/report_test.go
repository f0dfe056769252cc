package codexsup_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// eventsByType runs a turn to its end, and gives each request the same decision.
func (f *fixture) eventsByType(key string, decision codexsup.Decision) map[codexsup.EventType][]codexsup.Event {
	f.t.Helper()
	turn := expect.Must(f.sup().Send(f.ctx, key, codexsup.Input{Text: "go", Interactive: true}))(f.t)
	events := map[codexsup.EventType][]codexsup.Event{}
	for event, err := range turn.Events(f.ctx) {
		f.ok(err)
		events[event.Type] = append(events[event.Type], event)
		if event.Request != nil {
			f.ok(turn.Answer(f.ctx, event.Request.ID, codexsup.Answer{Decision: decision}))
		}
	}
	return events
}

func TestATurnReportsItsDiffPlanTokensAndLimits(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.Configure(codextest.PlanTool)
	key := f.chat()
	f.home.Model.Enqueue(codextest.UpdatePlan(0, "write").WithUsage(100, 40, 7).WithLimit(12, time.Hour, time.Now()), codextest.Patch("note.txt", "hi"))
	events := f.eventsByType(key, codexsup.Accept)
	if len(events[codexsup.EventDiff]) == 0 || len(events[codexsup.EventPlan]) == 0 || len(events[codexsup.EventUsage]) == 0 || len(events[codexsup.EventLimits]) == 0 {
		t.Fatalf("got only %v", events)
	}
	expect.Contains(t, events[codexsup.EventDiff][0].Text, "note.txt", "+hi")
	same(t, "the step", events[codexsup.EventPlan][0].Plan.Steps[0].Step, "write")
	same(t, "the tokens", events[codexsup.EventUsage][0].Usage.Last.Total, 107)
	same(t, "the share used", events[codexsup.EventLimits][0].Limits.Primary.UsedPercent, 12)
	same(t, "the notices", len(events[codexsup.EventNotice]), 0)
}

func TestEachOfCodexsWarningsIsToldOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.Configure("model = 'unheard-of'\n[features]\nweb_search_request = true\n[mcp_servers.broken]\ncommand = '/no/such/program'")
	key := f.chat()
	var notices []string
	told := func(about string) int {
		return len(slices.DeleteFunc(slices.Clone(notices), func(text string) bool { return !strings.Contains(text, about) }))
	}
	// The server starts beside the first turn, and its failure may come after that.
	for turns := 0; turns < 2 || told("MCP server broken did not start") == 0; turns++ {
		for _, event := range f.eventsByType(key, codexsup.Decline)[codexsup.EventNotice] {
			notices = append(notices, event.Text)
		}
		if turns == 50 {
			t.Fatalf("the notices are only %q", notices)
		}
	}
	same(t, "notices of the unknown model", told("metadata for `unheard-of`"), 1)
	same(t, "notices of the old setting", told("web_search_request"), 1)
}

func TestAnMCPCallIsShownWholeAndCancelEndsItsTurn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.AddMCPServer("lab", "drop")
	key := f.chat()
	drop := codextest.CallTool("mcp__lab.drop", `{"table":"users"}`)

	f.home.Model.Enqueue(drop, codextest.Hold(codextest.Say("never")).Reply)
	cancelled := f.eventsByType(key, codexsup.Cancel)
	request := cancelled[codexsup.EventRequest][0].Request
	expect.Contains(t, request.Server+" "+request.Reason+" "+string(request.Arguments), "lab", "drop", `"table":"users"`)
	same(t, "a cancelled turn", cancelled[codexsup.EventDone][0].Status, codexsup.Interrupted)
}

func TestAnMCPToolThatIsAllowedForTheSessionIsNotAskedAboutAgain(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.AddMCPServer("lab", "drop")
	drop := codextest.CallTool("mcp__lab.drop", `{"table":"users"}`)
	key := f.chat()
	f.home.Model.Enqueue(drop, drop)
	requests := f.eventsByType(key, codexsup.AcceptForSession)[codexsup.EventRequest]
	same(t, "the requests", len(requests), 1)
	same(t, "that choice is offered", requests[0].Request.Offers(codexsup.AcceptForSession), true)
	same(t, "the calls that ran", strings.Count(strings.Join(f.home.Model.Last().ToolOutputs, ""), codextest.MCPResult), 2)
}

func TestAFirstTurnStartsAnMCPServerOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.AddMCPServer("lab", "drop")
	script, starts := filepath.Join(f.home.User, "mcp.sh"), filepath.Join(f.home.User, "starts")
	f.ok(os.WriteFile(script, fmt.Appendf(nil, "echo >>%q\n%s", starts, f.read(script)), 0o600))
	f.chat("one")
	same(t, "its starts", len(f.read(starts)), 1)
}
