package codexsup_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/nodecmd"
)

const simPrivate = "/home/sam/.codex/sessions/rollout.jsonl"

func TestANodeThatHangsLiesOrFloodsFailsOnlyItsOwnHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		row := func(i int, archived bool) string {
			return fmt.Sprintf(`{"threadId":%q,"status":"idle","archived":%v}`, simThread(i), archived)
		}
		f := newSimFleet(t)
		f.add("offline", nil)
		f.change(func(n *codexsup.Node) { n.Connected = false })
		f.add("healthy", simCatalog(simRows(3), nil))
		f.add("hangs", simHangs)
		f.add("fails", simFails(&codexsup.NodeError{Code: "INVALID_REQUEST", Message: "Error: " + simPrivate}))
		f.add("refuses", simFails(&codexsup.NodeError{Code: nodecmd.Refusal(simPrivate), Message: simPrivate}))
		f.add("babbles", simSays(simPrivate))
		f.add("lists an archived row", simSays(`{"sessions":[`+row(1, false)+`,`+row(2, true)+`]}`))
		f.add("ignores the limit", simSays(`{"sessions":[`+row(1, false)+`,`+row(2, false)+`,`+row(3, false)+`]}`))
		f.add("circles", simSays(`{"sessions":[],"nextCursor":"again"}`))
		f.add("floods", simSays(`{"sessions":[`+strings.Repeat("{},", 2<<20)+`{}]}`))

		start, hosts := time.Now(), 0
		for host, err := range f.sup.List(t.Context(), f.onNodes(codexsup.Query{Limit: 2})) {
			expect.OK(t, err)
			hosts++
			wantTime, wantCode := time.Duration(0), "NODE_INVOKE_FAILED"
			switch host.NodeID {
			case "healthy":
				same(t, "the wait for the healthy host", time.Since(start), 0)
				same(t, "its number of rows", len(host.Sessions), 2)
				continue
			case "hangs":
				wantTime = 8 * time.Second
			case "offline":
				wantCode = "NODE_OFFLINE"
			}
			if host.Error == nil || host.Error.Code != wantCode || len(host.Sessions) > 0 || host.NextCursor != "" || strings.Contains(host.Error.Message, "sam") {
				t.Errorf("the node that %s gave %+v, %+v", host.NodeID, host, host.Error)
			}
			same(t, "the wait for the node that "+host.NodeID, time.Since(start), wantTime)
		}
		same(t, "the number of hosts", hosts, 10)
	})
}

func TestANodesPreviewIsNeverShownOrSearched(t *testing.T) {
	f := newSimFleet(t)
	f.add("n", simSays(`{"sessions":[{"threadId":"a","status":"idle","archived":false,"name":null,"fallbackName":"my secret plan"},
		{"threadId":"b","status":"idle","archived":false,"name":"The Secret Garden"}]}`))
	if shown := expect.Must(jsonx.Marshal(f.list(codexsup.Query{})))(t); strings.Contains(string(shown), "plan") {
		t.Fatalf("the list is %s", shown)
	}
	for _, search := range []string{"SECRET", "  garden\n"} {
		if found := f.list(codexsup.Query{Search: search})["n"].Sessions; len(found) != 1 || found[0].ThreadID != "b" {
			t.Errorf("the search for %q found %+v", search, found)
		}
	}
}

func TestNoHostOfALargeFleetIsLeftOutInSilence(t *testing.T) {
	f := newSimFleet(t)
	for i := range 500 {
		f.add(fmt.Sprint(i), simCatalog(simRows(1), nil))
	}
	same(t, "the number of hosts", len(f.list(codexsup.Query{})), 500)
	for _, err := range f.sup.List(t.Context(), codexsup.Query{}) {
		if !errors.Is(err, codexsup.ErrTooLarge) {
			t.Fatalf("a list of one host more gave %v", err)
		}
	}
}

func TestAFolderOnANodeMeansThatFolderAndThoseBelow(t *testing.T) {
	rows := simRows(60)
	rows[55].Cwd, rows[56].Cwd, rows[57].Cwd = `C:\src\api`, `C:\src\api\v2`, `C:\src\api-old`
	f := newSimFleet(t)
	f.add("n", simCatalog(rows, nil))
	found := f.list(codexsup.Query{Cwd: `C:\src\api\`})["n"].Sessions
	if len(found) != 2 || found[0].ThreadID != simThread(55) || found[1].ThreadID != simThread(56) {
		t.Fatalf("found %+v", found)
	}
}

func TestOnlyAnInteractiveRestingThreadOfANodeIsContinued(t *testing.T) {
	rows := simRows(250)
	refusals := map[int]*codexsup.Error{
		240: nil, 241: nil, 242: codexsup.ErrThreadActive, 243: codexsup.ErrThreadError, 244: codexsup.ErrThreadError,
		245: codexsup.ErrIneligible, 999: codexsup.ErrNotFound,
	}
	rows[241].Status, rows[242].Status, rows[243].Status, rows[244].Status, rows[245].Source = "idle", "active", "systemError", "novel", "exec"
	f := newSimFleet(t)
	f.add("n", simCatalog(rows, nil))
	listed := f.list(codexsup.Query{Cursors: map[string]string{"node:n": "200"}})["n"].Sessions
	for i, want := range refusals {
		chat, err := f.sup.Continue(t.Context(), codexsup.Ref{HostID: "node:n", ThreadID: simThread(i)})
		if want == nil && (err != nil || chat.Title != rows[i].Name) || want != nil && !errors.Is(err, want) {
			t.Errorf("row %d gave %+v, %v; want %v", i, chat, err, want)
		}
		if i < len(rows) {
			same(t, "canContinue", listed[i-200].CanContinue, want == nil)
		}
	}
}
