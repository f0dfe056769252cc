package codexsup_test

import (
	"fmt"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/tools"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// toolResult has the members of every tool's result.
type toolResult struct {
	Summary   string `json:"summary"`
	Endpoints []struct {
		URL string `json:"url"`
	} `json:"endpoints"`
	Sessions []struct {
		EndpointID string `json:"endpointId"`
		ThreadID   string `json:"threadId"`
		Status     string `json:"status"`
		Loaded     bool   `json:"humanAttached"`
	} `json:"sessions"`
	Errors []struct {
		EndpointID string `json:"endpointId"`
		Detail     string `json:"detail"`
	} `json:"errors"`
	Data       []shownThread `json:"data"`
	NextCursor string        `json:"nextCursor"`
	Thread     shownThread   `json:"thread"`
	Attached   bool          `json:"attached"`
	text       string
}

type shownThread struct {
	ID        string           `json:"id"`
	Name      string           `json:"name"`
	Status    appserver.Status `json:"status"`
	Turns     []appserver.Turn `json:"turns"`
	Truncated bool             `json:"truncated"`
}

func (r toolResult) threadIDs() (ids []string) {
	for _, session := range r.Sessions {
		ids = append(ids, session.ThreadID)
	}
	for _, thread := range r.Data {
		ids = append(ids, thread.ID)
	}
	return ids
}

// withTools gives Chats the tools, and opens every gate.
func (f *fixture) withTools() *fixture {
	f.opts.Agents = map[string]codexsup.Harness{codexsup.MainAgent: {Tools: tools.All()}}
	f.opts.Settings.Supervision, f.opts.Settings.AllowRawTranscripts, f.opts.Settings.AllowWriteControls = codexsup.On, true, true
	return f
}

func (f *fixture) tryTool(name, arguments string, args ...any) (result toolResult, err error) {
	data, err := f.sup().RunTool(f.ctx, codexsup.ToolRequest{Name: name, Arguments: fmt.Appendf(nil, arguments, args...)})
	if err != nil {
		return result, err
	}
	result.text = string(data)
	return result, jsonx.Unmarshal(data, &result)
}

func (f *fixture) tool(name, arguments string, args ...any) toolResult {
	f.t.Helper()
	result, err := f.tryTool(name, arguments, args...)
	f.ok(err)
	return result
}

func (f *fixture) toolRefused(want *codexsup.Error, name, arguments string, args ...any) string {
	f.t.Helper()
	_, err := f.tryTool(name, arguments, args...)
	return f.refused(err, want).Message
}

// modelCalls has the model call a tool in a turn of the Chat, and returns what it read.
func (f *fixture) modelCalls(key, name, arguments string, args ...any) string {
	f.t.Helper()
	f.home.Model.Enqueue(codextest.CallTool(name, fmt.Sprintf(arguments, args...)), codextest.Say("done"))
	f.say(key, "use a tool")
	return f.lastToolOutput()
}

func (f *fixture) lastToolOutput() string {
	outputs := f.home.Model.Last().ToolOutputs
	return outputs[len(outputs)-1]
}

// sharedServer starts an App Server on a Unix socket, as the endpoint "shared",
// and returns another client of it.
func (f *fixture) sharedServer() *appserver.Conn {
	options := f.home.Listen(f.t, appserver.Unix)
	f.opts.Settings.Endpoints = append(f.opts.Settings.Endpoints, codexsup.Endpoint{ID: "shared", URL: options.URL})
	return codextest.Dial(f.t, options)
}

// holdElsewhere starts a held turn as another client, and returns the way to wait for its end.
func (f *fixture) holdElsewhere(conn *appserver.Conn, thread string) (*codextest.Held, func() appserver.Turn) {
	held := codextest.Hold(codextest.Say("held reply"))
	f.home.Model.Enqueue(held.Reply)
	var turn appserver.Turn
	ended := make(chan error, 1)
	go func() {
		var err error
		turn, err = codextest.RunTurn(f.ctx, conn, thread, "work for a while")
		ended <- err
	}()
	<-held.Started
	return held, func() appserver.Turn {
		f.ok(<-ended)
		return turn
	}
}

func (f *fixture) mentions(text string, want bool, parts ...string) {
	f.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) != want {
			f.t.Fatalf("%q should be there: %v; the text is %.2000s", part, want, text)
		}
	}
}
