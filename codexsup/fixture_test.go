package codexsup_test

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// fixture is a throwaway Codex home and state folder. Change opts, and add
// threads, before the first call of sup.
type fixture struct {
	t     testing.TB
	ctx   context.Context
	home  *codextest.Home
	opts  codexsup.Options
	proxy *codextest.Proxy
	first *codexsup.Supervisor
}

func newFixture(t testing.TB) *fixture {
	home := codextest.NewHome(t)
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	t.Cleanup(cancel)
	dir, err := filepath.EvalSymlinks(home.Dir)
	if err != nil {
		t.Fatal(err)
	}
	f := &fixture{t: t, ctx: ctx, home: home}
	f.opts = codexsup.Options{
		StateDir: t.TempDir(), CodexHome: home.Dir,
		Settings: codexsup.Settings{AppServer: codexsup.AppServer{Command: home.Codex}},
		AppServer: func(o *appserver.Options) {
			o.Env = append(o.Env, home.Options().Env...)
			if f.proxy != nil && o.Home == dir {
				o.Connect = f.proxy.Connect
			}
		},
	}
	return f
}

// proxied puts the fault proxy in front of the user's home.
func (f *fixture) proxied() *fixture {
	f.proxy = f.home.NewProxy(f.t, "-c", "thread_unload_delay_secs=0")
	return f
}

// open opens another Supervisor on the same state, as another process would.
func (f *fixture) open() *codexsup.Supervisor {
	f.t.Helper()
	sup, err := codexsup.Open(f.ctx, f.opts)
	f.ok(err)
	f.t.Cleanup(func() { f.ok(sup.Close()) })
	return sup
}

func (f *fixture) sup() *codexsup.Supervisor {
	if f.first == nil {
		f.first = f.open()
	}
	return f.first
}

// restart closes the Supervisor, so that the next call of sup opens a new one.
func (f *fixture) restart() {
	f.ok(f.sup().Close())
	f.first = nil
}

func (f *fixture) configure(change func(*codexsup.Settings)) {
	f.t.Helper()
	change(&f.opts.Settings)
	f.ok(f.sup().Configure(f.opts.Settings))
}

func (f *fixture) ok(err error) {
	f.t.Helper()
	expect.OK(f.t, err)
}

func (f *fixture) refused(err error, want *codexsup.Error) codexsup.Error {
	f.t.Helper()
	return expect.Refused(f.t, err, want)
}

// source adds a stored thread with one turn for each prompt.
func (f *fixture) source(prompts ...string) codextest.Thread {
	var thread codextest.Thread
	for _, prompt := range prompts {
		thread.Turns = append(thread.Turns, codextest.Turn{User: prompt, Assistant: "re " + prompt})
	}
	return f.home.Add(thread)
}

func (f *fixture) branch(thread string) codexsup.Chat {
	f.t.Helper()
	chat, err := f.sup().Continue(f.ctx, codexsup.Ref{ThreadID: thread})
	f.ok(err)
	return chat
}

// chat is the key of a new branch that has run a turn for each prompt.
func (f *fixture) chat(prompts ...string) string {
	f.t.Helper()
	key := f.branch(f.source("from the source").ID).Key
	for _, prompt := range prompts {
		f.say(key, prompt)
	}
	return key
}

// try runs a turn to its end.
func (f *fixture) try(key string, in codexsup.Input) (codexsup.Result, error) {
	turn, err := f.sup().Send(f.ctx, key, in)
	if err != nil {
		return codexsup.Result{}, err
	}
	return turn.Wait(f.ctx)
}

// say runs a turn that must complete, and returns the reply.
func (f *fixture) say(key, text string) string {
	f.t.Helper()
	result, err := f.try(key, codexsup.Input{Text: text})
	f.ok(err)
	if result.Status != codexsup.Completed {
		f.t.Fatalf("the turn for %q ended as %s", text, result.Status)
	}
	return result.Text
}

// hold starts a turn that runs until the reply is released.
func (f *fixture) hold(key string, in codexsup.Input) (codexsup.Turn, *codextest.Held) {
	f.t.Helper()
	held := codextest.Hold(codextest.Say("held reply"))
	f.home.Model.Enqueue(held.Reply)
	turn, err := f.sup().Send(f.ctx, key, in)
	f.ok(err)
	<-held.Started
	return turn, held
}

func (f *fixture) history(key string) codexsup.History {
	f.t.Helper()
	history, err := f.sup().History(f.ctx, key, "")
	f.ok(err)
	return history
}

// said is the text of a Chat's messages in one role.
func (f *fixture) said(key, role string) (texts []string) {
	f.t.Helper()
	for _, m := range f.history(key).Messages {
		if m.Role == role {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

func (f *fixture) archive(thread string) error {
	_, err := f.sup().Archive(f.ctx, codexsup.Ref{ThreadID: thread}, codexsup.ArchiveOptions{ConfirmNoOtherRunner: true})
	return err
}

func (f *fixture) read(path string) string {
	f.t.Helper()
	data, err := os.ReadFile(path)
	f.ok(err)
	return string(data)
}

// eventually waits for something that sends no notice.
func (f *fixture) eventually(what string, done func() bool) {
	f.t.Helper()
	expect.Eventually(f.t, what, done)
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s is %+v, want %+v", what, got, want)
	}
}

func sameList[T any](t testing.TB, what string, got []T, want ...T) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b T) bool { return reflect.DeepEqual(a, b) }) {
		t.Fatalf("%s are %#v, want %#v", what, got, want)
	}
}
