package tools_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func openOn(t *testing.T, home *codextest.Home) *codexsup.Supervisor {
	sup := expect.Must(codexsup.Open(t.Context(), codexsup.Options{
		StateDir: t.TempDir(), CodexHome: home.Dir,
		AppServer: func(o *appserver.Options) { o.Command, o.Env = home.Codex, home.Env() },
	}))(t)
	t.Cleanup(func() { expect.OK(t, sup.Close()) })
	return sup
}

func TestAModelReadsEveryWordOfAThreadInSmallPages(t *testing.T) {
	t.Parallel()
	home := codextest.NewHome(t)
	var (
		thread codextest.Thread
		want   []string
	)
	for i := range 30 {
		turn := codextest.Turn{User: fmt.Sprint("question ", i), Assistant: strings.Repeat("\"é\" ", 1+i%7*i%3*3000) + "end"}
		thread.Turns, want = append(thread.Turns, turn), append(want, "User: "+turn.User+"\n\nCodex: "+turn.Assistant)
	}
	id, sup := codexsup.ShortID(home.Add(thread).ID), openOn(t, home)

	var got []string
	for turn, offset := "", 0; ; {
		data := expect.Must(sup.RunTool(t.Context(), codexsup.ToolRequest{
			Name: codexsup.ToolTranscript, OptIn: &codexsup.ToolOptIn{AllowRawTranscripts: true},
			Arguments: fmt.Appendf(nil, `{"thread_id":%q,"turn_id":%q,"offset":%d}`, id, turn, offset),
		}))(t)
		var page struct {
			Turns []struct {
				ID   string `json:"turn_id"`
				Text string `json:"text"`
				Next int    `json:"next_offset"`
			} `json:"turns"`
			Older string `json:"older_turn_id"`
		}
		if expect.OK(t, jsonx.Unmarshal(data, &page)); len(data) > 7<<10 {
			t.Fatalf("a page has %d bytes", len(data))
		}
		last := page.Turns[len(page.Turns)-1]
		if offset > 0 {
			got[0] += last.Text
		}
		for i := len(page.Turns) - 1; i >= 0 && offset == 0; i-- {
			got = append([]string{page.Turns[i].Text}, got...)
		}
		if turn, offset = page.Older, last.Next; offset > 0 {
			turn = last.ID
		} else if turn == "" {
			break
		}
	}
	if strings.Join(got, "|") != strings.Join(want, "|") {
		t.Fatalf("the pages have %d turns and differ from the thread's %d", len(got), len(want))
	}
}

func TestTheReadingToolsKeepToTheRawGateAndHideSecrets(t *testing.T) {
	t.Parallel()
	home := codextest.NewHome(t)
	key := "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat("MIIEvQIBADAN ", 40) + "zebra SECRETPART\n-----END PRIVATE KEY-----"
	thread := home.Add(codextest.Thread{Turns: []codextest.Turn{{User: "private prompt", Assistant: key + " is the okapi key"}}})
	sup := openOn(t, home)
	run := func(raw bool, tool, arguments string) (string, error) {
		data, err := sup.RunTool(t.Context(), codexsup.ToolRequest{Name: tool, Arguments: []byte(arguments), OptIn: &codexsup.ToolOptIn{AllowRawTranscripts: raw}})
		return string(data), err
	}
	for tool, arguments := range map[string]string{codexsup.ToolSearch: `{"query":"okapi"}`, codexsup.ToolTranscript: `{"thread_id":"` + thread.ID + `"}`} {
		_, err := run(false, tool, arguments)
		expect.Refused(t, err, codexsup.ErrForbidden)
		if text := expect.Must(run(true, tool, arguments))(t); !strings.Contains(text, "[redacted] is the okapi key") || strings.Contains(text, "SECRETPART") {
			t.Errorf("%s gave %s", tool, text)
		}
	}
	if text := expect.Must(run(true, codexsup.ToolSearch, `{"query":"zebra"}`))(t); strings.Contains(text, "thread_id") {
		t.Errorf("a word of a secret was found: %s", text)
	}
	if text := expect.Must(run(false, codexsup.ToolRecent, `{}`))(t); !strings.Contains(text, codexsup.ShortID(thread.ID)) || strings.Contains(text, "private") {
		t.Errorf("with the gate shut, the list is %s", text)
	}
}

func TestCodexRunsTheReadingToolsUnaskedAndPassesOnAFullPage(t *testing.T) {
	t.Parallel()
	home := codextest.NewHome(t)
	server, _ := serve(t, home)
	long := codextest.Thread{
		Name: strings.Repeat("title ", 80), Cwd: "/" + strings.Repeat("folder/", 40),
		Turns: []codextest.Turn{{User: "first " + strings.Repeat("\"line\"\n", 4000) + " last"}},
	}
	var id string
	for range 30 {
		id = home.Add(long).ID
	}
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(web.Close)
	options := home.Options()
	// As under `codex exec`, nobody can approve a call.
	options.Config = append(options.Config, `approval_policy="never"`,
		fmt.Sprintf(`mcp_servers.sup={url=%q,required=true,startup_timeout_sec=300,tool_timeout_sec=300}`, web.URL))
	home.Model.Enqueue(
		codextest.CallTool("mcp__sup.codex_search", `{"query":"first last","limit":12}`),
		codextest.CallTool("mcp__sup.codex_recent", `{"limit":25}`),
		codextest.CallTool("mcp__sup.codex_transcript", `{"thread_id":"`+id+`"}`),
	)
	expect.Must(codextest.NewThread(t.Context(), codextest.Dial(t, options), "look it up"))(t)
	outputs := home.Model.Last().ToolOutputs
	if len(outputs) != 3 {
		t.Fatalf("the model read %q", outputs)
	}
	for i, want := range []string{"next_cursor", "next_cursor", "next_offset"} {
		if !strings.Contains(outputs[i], want) || strings.Contains(outputs[i], "truncated") {
			t.Errorf("the model read %d bytes: %s", len(outputs[i]), outputs[i])
		}
	}
}
