package codexsup_test

import (
	"context"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func (f *fixture) ordinary(name string) string {
	f.t.Helper()
	f.home.ShareConfig(filepath.Join(f.opts.StateDir, "agents", "main", "codex-home"))
	chat, err := f.sup().NewChat(f.ctx, codexsup.ChatOptions{Name: name})
	f.ok(err)
	return chat.Key
}

func (f *fixture) says(key, command, want string) {
	f.t.Helper()
	if reply := f.say(key, command); !strings.Contains(reply, want) {
		f.t.Fatalf("%s answered %q, want %q in it", command, reply, want)
	}
}

func TestLockedChatRefusesExactlyTheCommandsThatWouldReplaceItsBinding(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	other := f.home.Add(codextest.Thread{Name: "Straße"})
	key := f.chat("first")
	before, asked := f.history(key), f.home.Model.Count()
	for _, command := range []string{
		"/codex model other", "/model other", "/codex bind", "/codex bind " + other.ID, "/codex resume " + other.ID,
		"/codex resume " + other.ID + " --host box --bind here", "/codex detach", "/codex unbind", "/new", "/reset", "/NEW topic",
	} {
		_, err := f.try(key, codexsup.Input{Text: command})
		f.refused(err, codexsup.ErrChatLocked)
	}
	for command, want := range map[string]string{
		"/codex": "steer", "/codex help": "steer", "/codex status": before.ThreadID, "/codex model": codextest.DefaultProvider,
		"/codex fast": "off", "/codex permissions status": "default", "/codex threads STRASSE": other.ID, "/codex stop": "No turn",
	} {
		f.says(key, command, want)
	}
	for _, command := range []string{"/codex continue", "/codex archive", "/codex fast maybe", "/codex steer", "/codex sessions"} {
		_, err := f.try(key, codexsup.Input{Text: command})
		f.refused(err, codexsup.ErrInvalidArgument)
	}
	same(t, "the Chat", f.history(key).Chat, before.Chat)
	expect.Same(t, "the messages", f.history(key).Messages, before.Messages)
	same(t, "the number of model requests", f.home.Model.Count(), asked)

	same(t, "the reply to a path", f.say(key, "/newer/file.go is broken"), codextest.Echo("/newer/file.go is broken"))
	result, err := f.try(key, codexsup.Input{Text: "/reset", Literal: true})
	f.ok(err)
	same(t, "the reply to literal text", result.Text, codextest.Echo("/reset"))
}

func TestCommandsThatChangeOrRevealNeedAnAdmin(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.ordinary("plain")
	writer := f.sup().As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeWrite}})
	for _, command := range []string{
		"/diff", "/codex threads", "/codex sessions --host box", "/codex model x", "/codex fast on", "/codex permissions yolo",
		"/codex bind", "/codex resume x", "/codex detach", "/codex unbind", "/codex stop", "/codex steer x", "/codex compact", "/new", "/reset",
	} {
		_, err := writer.Send(f.ctx, key, codexsup.Input{Text: command})
		f.refused(err, codexsup.ErrForbidden)
	}
	for _, command := range []string{"/codex help", "/status", "/codex model", "/codex fast status", "/codex permissions"} {
		_, err := writer.Send(f.ctx, key, codexsup.Input{Text: command})
		f.ok(err)
	}
}

func TestPermissionsFastStopAndCompactActOnALockedChat(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	key := f.chat("first")
	thread := f.history(key).ThreadID
	for _, step := range [][3]string{{"yolo", "never", "danger-full-access"}, {"default", "on-request", "read-only"}} {
		f.say(key, "/codex permissions "+step[0])
		f.say(key, "go")
		if approval, sandbox := f.turnPolicy(thread); approval != step[1] || !strings.Contains(sandbox, step[2]) {
			t.Fatalf("after %s the turn ran with %s and %s", step[0], approval, sandbox)
		}
	}
	for _, setting := range []string{"on", "off"} {
		f.say(key, "/codex fast "+setting)
		f.say(key, "go")
		resumes := f.proxy.Calls("thread/resume")
		same(t, "the fast tier is asked for", strings.Contains(string(resumes[len(resumes)-1].Params), `"service_tier":"fast"`), setting == "on")
	}

	turn, _ := f.hold(key, codexsup.Input{Text: "long"})
	f.say(key, "/codex stop")
	result, err := turn.Wait(f.ctx)
	f.ok(err)
	same(t, "the status", result.Status, codexsup.Interrupted)

	messages := f.history(key).Messages
	f.restart()
	f.home.Model.Enqueue(codextest.Say("THE SUMMARY"))
	f.say(key, "/codex compact")
	expect.Same(t, "the messages", f.history(key).Messages, messages)
	f.say(key, "after")
	same(t, "the summary in the model's input", f.home.Model.Last().Count("THE SUMMARY"), 1)
	same(t, "an old reply in the model's input", f.home.Model.Last().Count(codextest.Echo("first")), 0)
}

func TestOrdinaryChatChangesModelDetachesResumesResetsAndIsDeleted(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.ordinary("plain")
	same(t, "the key", key, "agent:main:plain")
	f.say(key, "remember me")
	first := f.history(key).ThreadID
	remembers := func(want int) {
		t.Helper()
		f.say(key, "go")
		same(t, "the first reply in the model's input", f.home.Model.Last().Count(codextest.Echo("remember me")), want)
	}

	f.say(key, "/codex model picked")
	f.restart()
	remembers(1)
	same(t, "the model", f.home.Model.Last().Model, "picked")
	same(t, "the number of refreshes", f.home.Model.Last().Count(refreshWords), 0)

	f.say(key, "/codex detach")
	remembers(0)
	f.says(key, "/codex threads", first)
	f.say(key, "/codex resume "+first)
	remembers(1)
	sameList(t, "the prompts", f.said(key, "user"), "remember me", "go", "go", "go")
	_, err := f.sup().Bind(f.ctx, f.ordinary("second"), codexsup.Ref{ThreadID: first})
	same(t, "a second Chat is refused the thread", codexsup.AsError(err).Refused(), true)

	f.say(key, "/new")
	sameList(t, "the messages", f.history(key).Messages)
	remembers(0)
	f.ok(f.sup().Delete(f.ctx, key))
	_, err = f.sup().History(f.ctx, key, "")
	f.refused(err, codexsup.ErrNotFound)
}

func TestRetentionDropsOrdinaryChatsAndKeepsLockedOnes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	locked := f.chat()
	var keys []string
	for _, name := range []string{"a", "b", "c", "d"} {
		keys = append(keys, f.ordinary(name))
		f.say(keys[len(keys)-1], strings.Repeat("x", 1000))
	}
	for _, step := range []struct {
		limit codexsup.Retention
		gone  []string
	}{
		{codexsup.Retention{}, nil},
		{codexsup.Retention{MaxChats: 3, MaxAge: time.Hour}, keys[:1]},
		{codexsup.Retention{MaxBytes: 1}, keys[1:3]},
		{codexsup.Retention{MaxAge: time.Nanosecond}, keys[3:]},
	} {
		f.configure(func(s *codexsup.Settings) { s.Retention, s.Supervision = step.limit, codexsup.Off })
		gone, err := f.sup().Prune(f.ctx)
		f.ok(err)
		slices.Sort(gone)
		sameList(t, "the deleted Chats", gone, step.gone...)
	}
	same(t, "the lock", f.history(locked).Locked, true)
}

// beforeFirstEffect is a log that runs act once, as an operation begins.
type beforeFirstEffect struct {
	slog.Handler
	act *func()
}

func (beforeFirstEffect) Enabled(context.Context, slog.Level) bool { return true }

func (h beforeFirstEffect) Handle(context.Context, slog.Record) error {
	if act := *h.act; act != nil {
		*h.act = nil
		act()
	}
	return nil
}

func TestRetentionSparesAChatThatIsUsedWhileItPrunes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.ordinary("old")
	var act func()
	f.opts.Logger, f.opts.Settings.Retention = slog.New(beforeFirstEffect{slog.DiscardHandler, &act}), codexsup.Retention{MaxAge: time.Nanosecond}
	pruner := f.open()
	act = func() { f.say(key, "just in time") }
	gone, err := pruner.Prune(f.ctx)
	f.ok(err)
	sameList(t, "the deleted Chats", gone)
	sameList(t, "the prompts", f.said(key, "user"), "just in time")
}
