package tools_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/codexsup/tools"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

var _ tools.Runner = (*gateway.Client)(nil)

// uses has a call of each tool, in the order of their names, and part of its answer.
var uses = []struct{ tool, arguments, want string }{
	{"codex_endpoint_probe", `{}`, "codex endpoints: 1/1 ok"},
	{"codex_recent", `{}`, "stored prompt"},
	{"codex_search", `{"query":"replies stored"}`, "stored reply"},
	{"codex_session_interrupt", `{"thread_id":"ID"}`, "Tool error: write controls are switched off"},
	{"codex_session_read", `{"thread_id":"ID","include_turns":true}`, "stored reply"},
	{"codex_session_send", `{"thread_id":"ID","text":"hi"}`, "Tool error: write controls are switched off"},
	{"codex_sessions_list", `{"include_stored":true}`, "codex sessions: "},
	{"codex_threads", `{"action":"read","thread_id":"ID"}`, "stored prompt"},
	{"codex_transcript", `{"thread_id":"ID"}`, "Codex: stored reply"},
}

// serve returns a server over a Supervisor with the default settings, and a stored thread.
func serve(t *testing.T, home *codextest.Home) (*mcp.Server, string) {
	thread := home.Add(codextest.Thread{Turns: []codextest.Turn{{User: "stored prompt", Assistant: "stored reply"}}})
	return tools.NewServer(openOn(t, home), tools.ServerOptions{OptIn: codexsup.ToolOptIn{AllowRawTranscripts: true}}), thread.ID
}

func TestAnMCPClientListsAndCallsEachTool(t *testing.T) {
	t.Parallel()
	server, thread := serve(t, codextest.NewHome(t))
	near, far := mcp.NewInMemoryTransports()
	_, err := server.Connect(t.Context(), far, nil)
	expect.OK(t, err)
	client, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	expect.OK(t, err)
	defer client.Close()

	listed, err := client.ListTools(t.Context(), nil)
	expect.OK(t, err)
	if len(listed.Tools) != len(uses) {
		t.Fatalf("there are %d tools, want %d", len(listed.Tools), len(uses))
	}
	for i, use := range uses {
		schema, err := jsonx.Marshal(listed.Tools[i].InputSchema)
		expect.OK(t, err)
		if listed.Tools[i].Name != use.tool || !strings.Contains(string(schema), `"additionalProperties":false`) || !strings.Contains(string(schema), `"properties"`) {
			t.Errorf("tool %d is %s with the schema %s, want %s with a closed one", i, listed.Tools[i].Name, schema, use.tool)
		}
		result, err := client.CallTool(t.Context(), &mcp.CallToolParams{Name: use.tool, Arguments: jsonx.Raw(strings.ReplaceAll(use.arguments, "ID", thread))})
		expect.OK(t, err)
		text, refused := result.Content[0].(*mcp.TextContent).Text, strings.HasPrefix(use.want, "Tool error")
		if !strings.Contains(text, use.want) || result.IsError != refused || (result.StructuredContent == nil) != refused {
			t.Errorf("%s gave %+v with the text %s, want %q", use.tool, result, text, use.want)
		}
	}
}

func TestCodexCallsEachToolOverMCP(t *testing.T) {
	t.Parallel()
	home := codextest.NewHome(t)
	server, thread := serve(t, home)
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(web.Close)
	options := home.Options()
	options.Config = append(options.Config, fmt.Sprintf(
		`mcp_servers.sup={url=%q,required=true,startup_timeout_sec=300,tool_timeout_sec=300,default_tools_approval_mode="approve"}`, web.URL))
	codex := codextest.Dial(t, options)

	for _, use := range uses {
		home.Model.Enqueue(codextest.CallTool("mcp__sup."+use.tool, strings.ReplaceAll(use.arguments, "ID", thread)))
	}
	_, err := codextest.NewThread(t.Context(), codex, "use each tool")
	expect.OK(t, err)
	last := home.Model.Last()
	if len(last.ToolOutputs) != len(uses) {
		t.Fatalf("the model read %q", last.ToolOutputs)
	}
	for i, use := range uses {
		if !slices.Contains(last.Tools, "mcp__sup."+use.tool) || !strings.Contains(last.ToolOutputs[i], use.want) {
			t.Errorf("of the tools %q, %s gave %s, want %q", last.Tools, use.tool, last.ToolOutputs[i], use.want)
		}
	}
}

func TestWhichToolsAChatIsOffered(t *testing.T) {
	shared := codexsup.AppServer{HomeScope: codexsup.UserHome}
	for _, c := range []struct {
		settings codexsup.Settings
		want     int
	}{
		{codexsup.Settings{}, 0},
		{codexsup.Settings{Supervision: codexsup.On}, 6},
		{codexsup.Settings{AppServer: shared}, 1},
		{codexsup.Settings{AppServer: shared, Supervision: codexsup.Off}, 0},
	} {
		offered := slices.DeleteFunc(tools.All(), func(tool codexsup.Tool) bool { return !tool.Offered(c.settings) })
		if len(offered) != c.want {
			t.Errorf("%+v offers %d tools, want %d", c.settings, len(offered), c.want)
		}
	}
}
