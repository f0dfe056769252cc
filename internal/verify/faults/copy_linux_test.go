package faults

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// copyVariable has a copyJob, which this test binary then runs as a host of its own.
const copyVariable = "CODEXSUP_VERIFY_COPY"

type copyJob struct {
	Kill killJob
	Cwd  string
}

func init() {
	var j copyJob
	if jsonx.Unmarshal([]byte(os.Getenv(copyVariable)), &j) != nil {
		return
	}
	ctx := context.Background()
	sup, err := openOn(ctx, os.Getenv(storeVariable), codexsup.Options{Logger: slog.New(&tripwire{Handler: slog.DiscardHandler, job: &j.Kill})})
	if err != nil {
		panic(err)
	}
	if _, err := j.copy(ctx, sup); err == nil {
		fmt.Println("promised")
	}
	_ = sup.Close()
	os.Exit(0)
}

func (j copyJob) copy(ctx context.Context, sup *codexsup.Supervisor) (codexsup.Imported, error) {
	return sup.Copy(ctx, codexsup.Ref{ThreadID: j.Kill.Source}, codexsup.CopyOptions{NewThread: codexsup.NewThread{Cwd: j.Cwd}})
}

// copy kills a copy at the job's effect and then repeats it. It reports whether the effect was reached.
func (k *killer) copy(kill killJob) bool {
	// Codex takes a while over these, so that a kill can land within the fork.
	turns := make([]codextest.Turn, 19)
	for i := range turns {
		turns[i] = codextest.Turn{User: fmt.Sprint("turn ", i), ToolOutput: strings.Repeat("output ", 5000)}
	}
	source := k.home.Add(codextest.Thread{Name: "Copied", Turns: turns})
	before, err := os.ReadFile(source.Path)
	k.ok(err)
	kill.Source = source.ID
	j, host := copyJob{kill, k.t.TempDir()}, k.worker(job{})
	host.Env = append(host.Env, copyVariable+"="+string(expect.Must(jsonx.Marshal(j))(k.t)))
	out, _ := host.Output() // A host that was killed has failed.
	if strings.Contains(string(out), "killed") {
		k.kills++
	}

	made, err := j.copy(k.ctx, k.sup)
	k.ok(err)
	page, err := k.sup.Transcript(k.ctx, codexsup.Ref{ThreadID: made.ThreadID}, codexsup.Page{Limit: len(turns) + 1})
	k.ok(err)
	rollouts, err := filepath.Glob(filepath.Join(k.home.Dir, "sessions", "*", "*", "*", "*"))
	k.ok(err)
	copies := count(rollouts, func(path string) bool {
		text, _ := os.ReadFile(path)
		return strings.Contains(string(text), j.Cwd)
	})
	staged, _ := os.ReadDir(filepath.Join(k.state, "staging"))
	after, _ := os.ReadFile(source.Path)
	if copies != 1 || len(page.Turns) != len(turns) || page.Name != "Copied" || len(staged) > 0 || string(after) != string(before) ||
		strings.Contains(string(out), "promised") && !made.Repeated {
		k.t.Fatalf("after %+v, whose host said %q: %d copies, %d staged files, and %+v has %d turns", j, out, copies, len(staged), made, len(page.Turns))
	}
	return strings.Contains(string(out), "reached")
}

func TestKillAtEachStepOfACopy(t *testing.T) {
	t.Parallel()
	const forkStep = 4
	k := newKiller(t)
	for at := 1; k.copy(killJob{At: at}); at++ {
	}
	inside := 1
	if long {
		inside = 60
	}
	random := rand.New(rand.NewPCG(1, 0))
	for i := range inside {
		k.copy(killJob{At: forkStep, Codex: i%2 == 1, DelayMicros: 1 + random.IntN(100_000)})
	}
	if k.finish(); k.kills <= forkStep {
		t.Fatalf("only %d kills landed", k.kills)
	}
}
