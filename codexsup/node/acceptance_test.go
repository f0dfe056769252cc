package node_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

func TestPairedNodeContinuationRequiresCommandsEligibilityAndAdmin(t *testing.T) {
	p, ctx := newPair(t, byResume...), t.Context()
	sup, source := p.gateway.Sup, p.thread("hello")
	ref := p.ref(source.ID)
	archived, scripted := p.node.Home.Add(codextest.Thread{Archived: true}), p.node.Home.Add(codextest.Thread{Source: "exec"})
	writer := sup.As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeWrite}})
	withheld := func(check func()) {
		for _, command := range nodecmd.ToContinue() {
			p.gateway.SetNodePolicy(nodecmd.Policy{Allow: byResume, Deny: []string{command}})
			check()
		}
		p.gateway.SetNodePolicy(nodecmd.Policy{})
		check()
		p.gateway.SetNodePolicy(nodecmd.Policy{Allow: byResume})
	}

	expect.Refused(t, expect.ErrOf(writer.Continue(ctx, ref)), codexsup.ErrForbidden)
	withheld(func() { expect.Refused(t, expect.ErrOf(sup.Continue(ctx, ref)), codexsup.ErrIneligible) })
	expect.Refused(t, expect.ErrOf(sup.Continue(ctx, p.ref(archived.ID))), codexsup.ErrNotFound)
	expect.Refused(t, expect.ErrOf(sup.Continue(ctx, p.ref(scripted.ID))), codexsup.ErrNotFound)
	expect.Same(t, "the number of Chats", len(expect.Must(sup.Chats(ctx))(t)), 0)

	// That the Chat exists spares nobody a check.
	key, in := p.chat(source.ID), codexsup.Input{Text: "go"}
	expect.Refused(t, expect.ErrOf(writer.Continue(ctx, ref)), codexsup.ErrForbidden)
	expect.Refused(t, expect.ErrOf(writer.Send(ctx, key, in)), codexsup.ErrForbidden)
	withheld(func() { expect.Refused(t, expect.ErrOf(sup.Send(ctx, key, in)), codexsup.ErrIneligible) })
	settings := sup.Settings()
	expect.OK(t, sup.Configure(codexsup.Settings{AppServer: settings.AppServer, Sandboxed: []string{codexsup.MainAgent}}))
	expect.Refused(t, expect.ErrOf(sup.Send(ctx, key, in)), codexsup.ErrForbidden)
	expect.OK(t, sup.Configure(settings))

	p.disconnect()
	expect.Refused(t, expect.ErrOf(sup.Continue(ctx, ref)), codexsup.ErrUnavailable)
	expect.Refused(t, expect.ErrOf(sup.Send(ctx, key, in)), codexsup.ErrUnavailable)
	p.start(false)
	expect.Refused(t, expect.ErrOf(sup.Continue(ctx, ref)), codexsup.ErrIneligible)
	expect.Same(t, "the number of the model's requests", p.node.Home.Model.Count(), 0)
}

func TestPairedNodeContinuationBindsBeforeVisibilityAndResumesTheExactThread(t *testing.T) {
	eachWay(t, func(t *testing.T, p *pair) {
		ctx, sup, home := t.Context(), p.gateway.Sup, p.node.Home
		home.Configure(`sandbox_mode = "workspace-write"`)
		folder := filepath.Join(home.Work, "project")
		expect.OK(t, os.MkdirAll(filepath.Join(folder, ".git"), 0o700))
		source := codextest.Thread{Name: "Long", Cwd: folder}
		for i := range 60 {
			source.Turns = append(source.Turns, codextest.Turn{User: fmt.Sprint("question ", i), Assistant: "answer", Reasoning: "private"})
		}
		source = home.Add(source)
		sibling := home.Add(codextest.Thread{Name: source.ID, Cwd: folder})
		file := func(path string) string { return string(expect.Must(os.ReadFile(path))(t)) }
		config := filepath.Join(home.Dir, "config.toml")
		sourceBefore, siblingBefore, configBefore := file(source.Path), file(sibling.Path), file(config)

		var racing sync.WaitGroup
		for range 3 {
			racing.Go(func() {
				if _, err := sup.Continue(ctx, p.ref(source.ID)); err != nil {
					t.Error(err)
				}
			})
		}
		var chats []codexsup.Chat
		expect.Eventually(t, "the Chat is visible", func() bool {
			chats = expect.Must(sup.Chats(ctx))(t)
			return len(chats) > 0 || t.Failed()
		})
		racing.Wait()
		chat := chats[0]
		if !chat.Locked || chat.State != model.Ready || chat.ThreadID != source.ID || chat.HostID != "node:"+p.nodeID || chat.Cwd != folder || chat.Title != "Long" {
			t.Fatalf("the Chat was first seen as %+v", chat)
		}
		expect.Same(t, "the number of Chats", len(expect.Must(sup.Chats(ctx))(t)), 1)
		expect.Same(t, "the Chat of a short id", p.chat(codexsup.ShortID(source.ID)), chat.Key)
		expect.Refused(t, sup.Delete(ctx, chat.Key), codexsup.ErrChatLocked)
		mirror := p.messages(chat.Key)
		expect.Same(t, "the number of messages in 50 turns", len(mirror), 100)
		expect.Same(t, "the oldest message", mirror[0].Text, "question 10")
		expect.Same(t, "whether Continue changed the source", file(source.Path) != sourceBefore, false)

		p.say(chat.Key, "--last; $(not a command)")
		p.say(chat.Key, "again")
		request := home.Model.Last()
		expect.Same(t, "how often the model saw the oldest turn", request.Count("question 0"), 1)
		expect.Same(t, "whether the turn ran in the thread's folder", request.Count("<cwd>"+folder+"</cwd>") > 0, true)
		expect.Same(t, "whether the source has the turn", strings.Contains(file(source.Path), "not a command"), true)
		expect.Same(t, "whether the sibling changed", file(sibling.Path) != siblingBefore, false)
		expect.Same(t, "the node's config.toml", file(config), configBefore)
		expect.Same(t, "the number of the node's threads", len(p.host().Sessions), 2)
		expect.Same(t, "the number of requests to the Gateway's model", p.gateway.Home.Model.Count(), 0)
		logged := p.messages(chat.Key)[100:]
		if len(logged) != 4 || logged[2].Delivery != model.Delivered || logged[2].Status != codexsup.Completed || logged[2].CanFork || logged[3].Text != codextest.Echo("again") {
			t.Fatalf("the Chat logged %+v", logged)
		}
	})
}

func TestPairedNodeRowsStayReadableAndNeverOfferArchive(t *testing.T) {
	p, ctx := newPair(t), t.Context()
	source := p.thread("one", "two", "three")
	check := func(canContinue bool) {
		row := p.host().Sessions[0]
		if row.ThreadID != source.ID || row.CanContinue != canContinue || row.CanArchive {
			t.Fatalf("the row is %+v", row)
		}
		newest := expect.Must(p.gateway.Sup.Transcript(ctx, p.ref(source.ID), codexsup.Page{Limit: 2}))(t)
		older := expect.Must(p.gateway.Sup.Transcript(ctx, p.ref(source.ID), codexsup.Page{Cursor: newest.NextCursor}))(t)
		expect.Same(t, "the newest prompt", codexsup.Describe(newest.Turns[0].Items[0]).Text, "three")
		expect.Same(t, "the prompt on the next page", codexsup.Describe(older.Turns[0].Items[0]).Text, "one")
		expect.Refused(t, expect.ErrOf(p.gateway.Sup.Archive(ctx, p.ref(source.ID), codexsup.ArchiveOptions{ConfirmNoOtherRunner: true})), codexsup.ErrRemoteArchive)
	}
	check(false)

	p.disconnect()
	if host := p.host(); host.Error.Code != "NODE_OFFLINE" || len(host.Sessions) > 0 {
		t.Fatalf("the offline host is %+v", host)
	}
	p.gateway.SetNodePolicy(nodecmd.Policy{Allow: byStream})
	p.start(true)
	check(true)
}
