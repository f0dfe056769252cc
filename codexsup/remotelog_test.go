package codexsup_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/nodecmd"
)

// The resume command names no turn and leaves no client id.
func TestANodeChatShowsItsOwnTurnOnceAndOneTypedOnTheNode(t *testing.T) {
	turn := func(prompt, reply string) string {
		return fmt.Sprintf(`{"id":"turn-%[1]s","status":"completed","items":[`+
			`{"id":"user-%[1]s","type":"userMessage","content":[{"type":"text","text":%[1]q}]},`+
			`{"id":"agent-%[1]s","type":"agentMessage","text":%[2]q}]}`, prompt, reply)
	}
	f, turns := newSimFleet(t), ""
	rest := simCatalog(simRows(1), simSays(fmt.Sprintf(`{"ok":true,"sessionId":%q,"text":"gone"}`, simThread(0))))
	f.add("n", func(ctx context.Context, call codexsup.Invocation) (jsonx.Raw, error) {
		if call.Command == nodecmd.TurnsList {
			return jsonx.Raw(`{"data":[` + turns + `]}`), nil
		}
		return rest(ctx, call)
	}, nodecmd.Resume)
	chat := expect.Must(f.sup.Continue(t.Context(), codexsup.Ref{HostID: "node:n", ThreadID: simThread(0)}))(t)
	same(t, "the host", chat.HostID, "node:n")
	expect.Must(f.send(chat.Key))(t)

	turns = turn("typed", "answered") + "," + turn("go", "gone")
	var texts []string
	for _, m := range expect.Must(f.sup.History(t.Context(), chat.Key, ""))(t).Messages {
		texts = append(texts, m.Text)
	}
	sameList(t, "the messages", texts, "go", "gone", "typed", "answered")
}
