package codexsup_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// exported is a file with a named thread of two turns, from a home of its own.
func exported(t *testing.T, provider string) []byte {
	f := newFixture(t)
	return f.export(f.home.Add(codextest.Thread{Name: "Travelled", Provider: provider, Turns: []codextest.Turn{{User: "one", Assistant: "1"}, {User: "two", Assistant: "2"}}}).ID)
}

// onlyCopy requires that the home has one rollout, which is all of the exported thread.
func (f *fixture) onlyCopy(made codexsup.Imported) {
	f.t.Helper()
	same(f.t, "the number of rollouts", len(f.rollouts()), 1)
	transcript := expect.Must(f.sup().Transcript(f.ctx, codexsup.Ref{ThreadID: made.ThreadID}, codexsup.Page{}))(f.t)
	same(f.t, "the name", transcript.Name, "Travelled")
	same(f.t, "the number of turns", len(transcript.Turns), 2)
	same(f.t, "the number of staged files", len(expect.Must(os.ReadDir(filepath.Join(f.opts.StateDir, "staging")))(f.t)), 0)
}

func TestImportsOfOneFileGiveOneCopyUntilItIsArchived(t *testing.T) {
	t.Parallel()
	file, f := exported(t, ""), newFixture(t)
	f.home.Configure(`sandbox_mode = "workspace-write"`)
	f.ok(os.Mkdir(filepath.Join(f.home.Work, ".git"), 0o700))
	config := f.read(filepath.Join(f.home.Dir, "config.toml"))
	opts := codexsup.ImportOptions{NewThread: codexsup.NewThread{Cwd: f.home.Work}}
	var (
		made   [2]codexsup.Imported
		failed [2]error
		racing sync.WaitGroup
	)
	for i, sup := range []*codexsup.Supervisor{f.sup(), f.open()} {
		racing.Go(func() { made[i], failed[i] = sup.Import(f.ctx, bytes.NewReader(file), opts) })
	}
	racing.Wait()
	f.ok(failed[0])
	f.ok(failed[1])
	if made[0].ThreadID != made[1].ThreadID || made[0].Repeated == made[1].Repeated {
		t.Fatalf("two imports at once gave %+v", made)
	}
	f.onlyCopy(made[0])
	same(t, "config.toml", f.read(filepath.Join(f.home.Dir, "config.toml")), config)

	f.ok(f.archive(made[0].ThreadID))
	second := expect.Must(f.take(file))(t)
	opts.IdempotencyKey = "another"
	third := expect.Must(f.sup().Import(f.ctx, bytes.NewReader(file), opts))(t)
	same(t, "a repeat", second.Repeated || third.Repeated, false)
	same(t, "the number of rollouts", len(f.rollouts()), 3)
}

func TestImportNamesWhatIsMissingAndMakesNothing(t *testing.T) {
	t.Parallel()
	file, f := exported(t, "elsewhere"), newFixture(t)
	opts := codexsup.ImportOptions{NewThread: codexsup.NewThread{Cwd: filepath.Join(f.home.Work, "absent")}}
	_, err := f.sup().Import(f.ctx, bytes.NewReader(file), opts)
	same(t, "the folder is named", strings.Contains(f.refused(err, codexsup.ErrInvalidArgument).Message, "absent"), true)
	_, err = f.take(file)
	same(t, "the provider is named", strings.Contains(f.refused(err, codexsup.ErrInvalidArgument).Message, `"elsewhere"`), true)
	_, err = f.take(file[:len(file)-1])
	f.refused(err, codexsup.ErrInvalidArgument)
	same(t, "the number of rollouts", len(f.rollouts()), 0)

	opts.Cwd, opts.Provider = f.home.Work, codextest.OtherProvider
	f.onlyCopy(expect.Must(f.sup().Import(f.ctx, bytes.NewReader(file), opts))(t))
}

func TestAFaultAtEachStepOfAnImportLeavesOneWholeCopy(t *testing.T) {
	t.Parallel()
	file := exported(t, "")
	// halve makes a fork what it would be had Codex died in the middle of it.
	halve := func(f *fixture) func(codextest.Call) {
		return func(codextest.Call) {
			for path, text := range f.rollouts() {
				f.ok(os.Truncate(path, int64(strings.Index(text, `"two"`))))
			}
		}
	}
	for name, c := range map[string]struct {
		rule       codextest.Rule
		half, told bool
	}{
		"killed before the fork": {rule: codextest.Rule{Method: "thread/fork", Fault: codextest.KillBeforeRequest}},
		"killed within the fork": {rule: codextest.Rule{Method: "thread/fork", Fault: codextest.KillBeforeReply}, half: true},
		"killed after the fork":  {rule: codextest.Rule{Method: "thread/fork", Fault: codextest.KillBeforeReply}, told: true},
		"killed before the name": {rule: codextest.Rule{Method: "thread/name/set", Fault: codextest.KillBeforeRequest}},
		"killed after the name":  {rule: codextest.Rule{Method: "thread/name/set", Fault: codextest.KillBeforeReply}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t).proxied()
			if c.half {
				c.rule.BeforeReply = halve(f)
			}
			f.proxy.Add(c.rule)
			_, err := f.take(file)
			same(t, "the first call succeeded", err == nil, c.told)
			if c.half {
				same(t, "the number of half threads", len(f.rollouts()), 0)
			}
			f.restart()
			f.onlyCopy(expect.Must(f.take(file))(t))
		})
	}
}
