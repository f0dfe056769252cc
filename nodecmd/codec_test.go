package nodecmd_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/nodecmd"
)

// relay decodes a message and encodes it again.
func relay[T any](data string) (string, error) {
	message, err := nodecmd.Decode[T]([]byte(data))
	if err != nil {
		return "", err
	}
	out, err := nodecmd.Encode[T](message)
	return string(out), err
}

type relayFunc func(string) (string, error)

var (
	listParams   relayFunc = relay[nodecmd.ListParams]
	pageParams   relayFunc = relay[nodecmd.PageParams]
	resumeParams relayFunc = relay[nodecmd.ResumeParams]
	threadPage   relayFunc = relay[nodecmd.ThreadPage]
	turnPage     relayFunc = relay[nodecmd.TurnPage]
	itemPage     relayFunc = relay[nodecmd.ItemPage]
)

func rowWith(members string) string {
	return `{"sessions":[{"threadId":"t","status":"idle","archived":false` + members + `}]}`
}

func quoted(char string, n int) string { return `"` + strings.Repeat(char, n) + `"` }

func repeated(element string, n int) string {
	return "[" + strings.TrimSuffix(strings.Repeat(element+",", n), ",") + "]"
}

func TestMessagesAreNormalized(t *testing.T) {
	for _, c := range []struct {
		relay    relayFunc
		in, want string
	}{
		{listParams, ``, `{"limit":50}`},
		{listParams, `{"agentId":" main ","cursor":" ","searchTerm":" fix ","limit":100}`, `{"agentId":"main","limit":100,"searchTerm":"fix"}`},
		{pageParams, `{"threadId":" t "}`, `{"threadId":"t","limit":20}`},
		{resumeParams, `{"sessionId":"t","prompt":"  indented","other":1,"cwd":null}`, `{"sessionId":"t","prompt":"  indented","timeoutMs":1200000}`},
		{resumeParams, `{"sessionId":"t","prompt":"p","timeoutMs":9000000000000000000}`, `{"sessionId":"t","prompt":"p","timeoutMs":3600000}`},
		{relay[nodecmd.SessionsParams], `{"limit":999}`, `{"limit":50}`},
		{threadPage, rowWith(`,"name":null,"fallbackName":"a private prompt","preview":"too","path":"/h/.codex/r.jsonl"`), rowWith(``)},
		{threadPage, rowWith(`,"createdAt":"soon","updatedAt":12.5,"recencyAt":1e300`), rowWith(`,"updatedAt":12`)},
		{threadPage, rowWith(`,"name":` + quoted("😀", 250)), rowWith(`,"name":` + quoted("😀", 250))},
		{turnPage, `{"data":[],"nextCursor":null,"backwardsCursor":"b"}`, `{"data":[],"backwardsCursor":"b"}`},
		{
			turnPage, `{"data":[{"id":"u","items":[{"type":"novel","x":[1]}],"status":"completed","new":true}]}`,
			`{"data":[{"id":"u","items":[{"type":"novel","x":[1]}],"status":"completed","error":null,"startedAt":null,"completedAt":null,"new":true}]}`,
		},
		{relay[nodecmd.Sessions], `{"codexHome":"/h","sessions":[{"sessionId":"t","lastMessage":"m","sessionFile":"/h/r"}]}`, `{"sessions":[{"sessionId":"t"}]}`},
	} {
		if got, err := c.relay(c.in); err != nil || got != c.want {
			t.Errorf("%.100s gave %.200s, %v; want %.200s", c.in, got, err, c.want)
		}
	}
}

func TestEveryMemberOfARowIsRead(t *testing.T) {
	full := nodecmd.Row{
		ThreadID: "a", Status: "active", ActiveFlags: []string{"f", "g"}, Name: "\"é\"\n", Cwd: `C:\w`, Source: "cli", ModelProvider: "p",
		CLIVersion: "1", GitBranch: "b", CreatedAt: 1, UpdatedAt: 2, RecencyAt: 3, Activity: "held", HeldBy: &nodecmd.Holder{PID: 4, Program: "codex"},
	}
	for field, value := range reflect.ValueOf(full).Fields() {
		if value.IsZero() && field.Name != "Archived" {
			t.Fatalf("the sample has no %s", field.Name)
		}
	}
	want := nodecmd.ThreadPage{Sessions: []nodecmd.Row{full, {ThreadID: "b", Status: "idle"}}, NextCursor: "c"}
	data, _ := jsonx.Indent(want)
	if got, err := nodecmd.Decode[nodecmd.ThreadPage](data); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%s gave %+v, %v", data, got, err)
	}
}

func TestBadMessagesAreRefused(t *testing.T) {
	row := `{"threadId":"t","status":"idle","archived":false}`
	for i, c := range []struct {
		relay relayFunc
		in    string
	}{
		{listParams, `null`},
		{listParams, `{"archived":true}`},
		{listParams, `{"cursor":null}`},
		{listParams, `{"limit":101}`},
		{listParams, `{"limit":1.5}`},
		{listParams, `{"limit":1,"limit":2}`},
		{listParams, `{"searchTerm":` + quoted("x", 501) + `}`},
		{pageParams, `{"threadId":" "}`},
		{pageParams, `{"threadId":"t","limit":51}`},
		{resumeParams, `{"sessionId":"--last","prompt":"p"}`},
		{resumeParams, `{"sessionId":"a b","prompt":"p"}`},
		{resumeParams, `{"sessionId":"t","prompt":" \n"}`},
		{relay[nodecmd.Resumed], `{"ok":false,"sessionId":"t","text":""}`},
		{relay[nodecmd.Resumed], `{"ok":true,"sessionId":"t"}`},
		{threadPage, `{}`},
		{threadPage, `{"sessions":null}`},
		{threadPage, `{"sessions":[null]}`},
		{threadPage, `{"sessions":[{"threadId":"t","status":"idle"}]}`},
		{threadPage, `{"sessions":[{"threadId":"t","status":"idle","archived":true}]}`},
		{threadPage, `{"sessions":[{"threadId":"t","archived":false}]}`},
		{threadPage, `{"sessions":` + repeated(row, 2) + `}`},
		{threadPage, `{"sessions":[],"session\u0073":[` + row + `]}`},
		{threadPage, rowWith(`,"name":` + quoted("😀", 251))},
		{threadPage, rowWith(`,"cwd":` + quoted("x", 4097))},
		{threadPage, rowWith(`,"activeFlags":` + repeated(`"f"`, 17))},
		{threadPage, rowWith(`,"source":{"custom":"atlas"}`)},
		{threadPage, rowWith(`,"activeFlags":[1]`)},
		{threadPage, rowWith(`,"heldBy":7`)},
		{threadPage, rowWith(`,"createdAt":1n2`)},
		{threadPage, rowWith(`,"cwd":"/a\qb"`)},
		{threadPage, rowWith(`,"other":tru`)},
		{threadPage, rowWith(`,"\u0061rchived":true`)},
		{threadPage, rowWith(``) + `{}`},
		{threadPage, strings.TrimSuffix(rowWith(``), "}")},
		{threadPage, `{"sessions":[],"sessions":[]}`},
		{threadPage, `{"sessions":[],"nextCursor":1}`},
		{turnPage, `{"data":[{"id":"u"}]}`},
		{turnPage, `{"data":[{"items":[1]}]}`},
		{turnPage, `{"data":` + repeated(`{"items":[]}`, 51) + `}`},
		{turnPage, `{"data":` + repeated(`{"items":`+repeated(`{}`, 100_001)+`}`, 2) + `}`},
		{turnPage, `{"data":[],"nextCursor":` + quoted("c", 4097) + `}`},
		{itemPage, `{"items":[{"id":"i","type":"other","more":1}]}`},
		{itemPage, `{"items":[{"id":"i","type":"other","raw":[]}]}`},
		{relay[nodecmd.Change], `{"type":"added"}`},
		{relay[nodecmd.Change], `{"type":"ready"}`},
		{relay[nodecmd.TurnInput], `{"requestId":"1"}`},
		{relay[nodecmd.TurnEnd], `{"threadId":"t","status":"inProgress"}`},
	} {
		if got, err := c.relay(c.in); !errors.Is(err, nodecmd.ErrInvalid) {
			t.Errorf("case %d: %.100s gave %.100s, %v", i, c.in, got, err)
		}
	}
}

func TestAReplyIsBoundedAsItCrossesTheWire(t *testing.T) {
	// Each quote is two bytes in the reply, and four in the string that carries it.
	item := appserver.Item{Raw: jsonx.Raw(`{"text":` + quoted(`\"`, nodecmd.MaxReply/4) + `}`)}
	if _, err := nodecmd.Encode(nodecmd.TurnPage{Turns: []appserver.Turn{{Items: []appserver.Item{item}}}}); !errors.Is(err, nodecmd.ErrTooLarge) {
		t.Errorf("encoding gave %v", err)
	}
	if _, err := turnPage(`{"data":[],"pad":` + quoted("x", nodecmd.MaxReply) + `}`); !errors.Is(err, nodecmd.ErrTooLarge) {
		t.Errorf("decoding gave %v", err)
	}
}

func TestAFittedRowNeverSpoilsItsPage(t *testing.T) {
	row := nodecmd.Row{ThreadID: "t", Status: "idle", Name: "x" + strings.Repeat("😀", 1000), Cwd: strings.Repeat("/d", 3000)}.Fit()
	if want := "x" + strings.Repeat("😀", 249); row.Name != want || row.Cwd != "" {
		t.Errorf("the row has the name %q and the folder %q", row.Name, row.Cwd)
	}
	if _, err := nodecmd.Encode(nodecmd.ThreadPage{Sessions: []nodecmd.Row{row}}); err != nil {
		t.Error(err)
	}
}

func TestOnlyProofCountsAsARefusal(t *testing.T) {
	const held = "Error: thread/resume: thread/resume failed: thread T already has an active writer (code -32600)"
	for _, c := range []struct{ code, message, want string }{
		{nodecmd.Refusal("not_found"), "", "not_found"},
		{"UNAVAILABLE", "command not supported", "unavailable"},
		{"INVALID_REQUEST", "Error: Codex CLI session T already has an active resume turn.", "thread_active"},
		{"INVALID_REQUEST", "Error: WARNING: something\n" + held, "held_elsewhere"},
		{"INVALID_REQUEST", "Error: OpenAI Codex\nsession id: T\nuser\nwhat is " + held, ""},
		{"INVALID_REQUEST", strings.Repeat("output\n", 2000) + held, ""},
		{"INVALID_REQUEST", "Error: codex exec resume timed out after 5ms", ""},
		{"UNAVAILABLE", "the node is stopping", ""},
		{nodecmd.CodeTurnFailed, "", ""},
		{nodecmd.CodeUncertain, "", ""},
	} {
		if got, ok := nodecmd.Refused(c.code, c.message, "T"); got != c.want || ok != (c.want != "") {
			t.Errorf("%s %.60q gave %q, %v; want %q", c.code, c.message, got, ok, c.want)
		}
	}
}

func ExampleDecode() {
	page, err := nodecmd.Decode[nodecmd.ThreadPage]([]byte(`{"sessions":[{"threadId":"t1","status":"idle","archived":false,"name":"Fix it"}]}`))
	fmt.Println(page.Sessions[0].Name, err)
	_, err = nodecmd.Decode[nodecmd.ListParams]([]byte(`{"limit":500}`))
	fmt.Println(err)
	// Output:
	// Fix it <nil>
	// not valid: limit is not from 1 to 100
}
