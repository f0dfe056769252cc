package faults

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/model"
)

// killJob runs one operation, and kills the host or its Codex at one effect.
// Every native write and every commit is an effect, so stepping At through them
// kills before and after each, and a Delay lands inside.
type killJob struct {
	Scenario             string
	Source, Key, Message string
	Codex                bool
	At                   int
	DelayMicros          int
}

const victimText = "the victim's message"

var victimInput = codexsup.Input{Text: victimText, IdempotencyKey: "victim"}

// tripwire counts the effects that the Supervisor logs.
type tripwire struct {
	slog.Handler
	job  *killJob
	seen int
}

func (w *tripwire) Enabled(context.Context, slog.Level) bool { return true }

func (w *tripwire) Handle(_ context.Context, r slog.Record) error {
	if r.Message != "effect" {
		return nil
	}
	if w.seen++; w.seen != w.job.At {
		return nil
	}
	victims := []int{os.Getpid()}
	if w.job.Codex {
		victims = ownChildren()
	}
	kill := func() {
		for _, pid := range victims {
			fmt.Println("killed")
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
	fmt.Println("reached")
	if w.job.DelayMicros == 0 {
		kill()
	} else {
		time.AfterFunc(time.Duration(w.job.DelayMicros)*time.Microsecond, kill)
	}
	return nil
}

// work prints "promised" once the caller has been told that the operation took hold.
func (j *killJob) work() error {
	ctx := context.Background()
	sup, err := openOn(ctx, os.Getenv(storeVariable), codexsup.Options{Logger: slog.New(&tripwire{Handler: slog.DiscardHandler, job: j})})
	if err != nil {
		return err
	}
	var turn codexsup.Turn
	switch j.Scenario {
	case "continue":
		_, err = sup.Continue(ctx, codexsup.Ref{ThreadID: j.Source})
	case "archive":
		_, err = sup.Archive(ctx, codexsup.Ref{ThreadID: j.Source}, confirmed)
	case "fork":
		_, err = sup.Fork(ctx, j.Key, j.Message)
	default:
		turn, err = sup.Send(ctx, j.Key, victimInput)
	}
	if err == nil {
		fmt.Println("promised")
	}
	if turn != nil {
		if result, err := turn.Wait(ctx); err == nil && result.Status == codexsup.Completed {
			fmt.Println("completed")
		}
	}
	return sup.Close()
}

// killer runs kill jobs in one world. Its own Supervisor stands for the host
// that is started afterwards: it shares only the store and the Codex home.
type killer struct {
	*world
	sup   *codexsup.Supervisor
	kills int
}

func newKiller(t *testing.T) *killer {
	w := newWorld(t)
	return &killer{world: w, sup: w.open(w.options())}
}

func (k *killer) history(key string) codexsup.History {
	history, err := k.sup.History(k.ctx, key, "")
	k.ok(err)
	return history
}

// run reports whether the operation got as far as the job's effect.
func (k *killer) run(j killJob) bool {
	source := k.home.Add(codextest.Thread{Turns: []codextest.Turn{{User: "from the source", Assistant: "the mirrored reply"}}})
	before, err := os.ReadFile(source.Path)
	k.ok(err)
	j.Source = source.ID
	var bound string
	if j.Scenario != "continue" && j.Scenario != "archive" {
		chat, err := k.sup.Continue(k.ctx, codexsup.Ref{ThreadID: source.ID})
		k.ok(err)
		j.Key = chat.Key
	}
	if j.Scenario == "later turn" || j.Scenario == "fork" {
		k.say(k.sup, j.Key, "earlier")
		history := k.history(j.Key)
		bound, j.Message = history.ThreadID, history.Messages[2].ID
		_, err := k.sup.Release(k.ctx, j.Key)
		k.ok(err)
	}

	out, err := k.worker(job{Kill: &j}).Output()
	said := func(word string) bool { return strings.Contains(string(out), word) }
	if err != nil && (j.Codex || !said("killed")) {
		k.t.Fatalf("%+v: the host failed: %v", j, err)
	}
	if said("killed") {
		k.kills++
	}
	defer func() {
		if k.t.Failed() {
			k.t.Logf("the job was %+v, and its host said %q", j, out)
		}
	}()

	if j.Scenario == "archive" {
		_, err := k.sup.Archive(k.ctx, codexsup.Ref{ThreadID: source.ID}, confirmed)
		if gone := errors.Is(err, codexsup.ErrNotFound); !gone && (err != nil || said("promised")) {
			k.t.Fatalf("archiving again: %v", err)
		}
		return said("reached")
	}
	chat, err := k.sup.Continue(k.ctx, codexsup.Ref{ThreadID: source.ID})
	k.ok(err)
	if j.Scenario == "fork" {
		k.checkChildren(chat.Key, said("promised"))
	}
	k.checkChat(chat.Key, j.Scenario != "continue" && j.Scenario != "fork" && said("promised"), said("completed"))
	if now := k.history(chat.Key).ThreadID; bound != "" && now != bound {
		k.t.Fatalf("the binding moved from %s to %s", bound, now)
	}
	if after, err := os.ReadFile(source.Path); err != nil || string(after) != string(before) {
		k.t.Fatalf("the source changed (%v)", err)
	}
	return said("reached")
}

func count[T any](list []T, match func(T) bool) int {
	return len(slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !match(item) }))
}

// checkChat sends the victim's message again under its key. The Chat must take
// it, and end with one copy of it and of the mirror on one thread.
func (k *killer) checkChat(key string, promised, completed bool) {
	isVictim := func(m codexsup.Message) bool { return m.Text == victimText }
	history := k.history(key)
	// A child that the host had forked shares its locks until it has become Codex.
	for deadline := time.Now().Add(time.Minute); history.Busy && time.Now().Before(deadline); history = k.history(key) {
		time.Sleep(10 * time.Millisecond)
	}
	if history.Busy || promised && count(history.Messages, isVictim) != 1 {
		k.t.Fatalf("the Chat is busy, or has silently lost a message: %+v", history)
	}
	asked := k.home.Model.Count()
	if _, err := converse(k.ctx, k.sup, key, victimInput); err != nil {
		k.t.Fatalf("sending again: %v", err)
	}
	if completed && k.home.Model.Count() != asked {
		k.t.Fatal("a completed turn ran again")
	}
	k.say(k.sup, key, "afterwards")
	request := k.home.Model.Last()
	history = k.history(key)
	inThread := count(request.Texts("user"), func(text string) bool { return text == victimText })
	if inThread != 1 || request.Count("the mirrored reply") != 1 || count(history.Messages, isVictim) != 1 {
		k.t.Fatalf("the thread has the message %d times and the mirror %d times; the Chat has %+v", inThread, request.Count("the mirrored reply"), history.Messages)
	}
	_, err := k.sup.Release(k.ctx, key)
	k.ok(err)
}

func (k *killer) checkChildren(parent string, promised bool) {
	chats, err := k.sup.Chats(k.ctx)
	k.ok(err)
	children := slices.DeleteFunc(chats, func(c codexsup.Chat) bool { return c.ParentKey != parent })
	switch {
	case len(children) > 1, promised && (len(children) == 0 || children[0].State != model.Ready):
		k.t.Fatalf("the fork left %+v", children)
	case len(children) == 0:
	case children[0].State == model.Ready:
		k.checkChat(children[0].Key, false, false)
	case children[0].State != model.NonReady || children[0].Cause == "":
		k.t.Fatalf("the child is stuck without a cause: %+v", children[0])
	default:
		k.ok(k.sup.Abandon(k.ctx, children[0].Key))
	}
}

func (k *killer) finish() {
	k.ok(k.sup.Close())
	k.noCodexIsLeft()
	k.t.Logf("%d kills", k.kills)
}

var scenarios = []string{"continue", "first turn", "later turn", "fork", "archive"}

func TestKillAtEachEffect(t *testing.T) {
	for _, scenario := range scenarios {
		for _, codex := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, Codex killed: %t", scenario, codex), func(t *testing.T) {
				t.Parallel()
				// The quick run takes every effect of a first turn's host, and a share of the rest.
				first, stride := 2, 4
				if long || scenario == "first turn" && !codex {
					first, stride = 1, 1
				}
				if !long && codex {
					first = 3
				}
				k := newKiller(t)
				for at := first; k.run(killJob{Scenario: scenario, Codex: codex, At: at}); at += stride {
				}
				if k.finish(); k.kills == 0 {
					t.Fatal("nothing was killed")
				}
			})
		}
	}
}

func TestKillInsideAnEffect(t *testing.T) {
	seeds, each := uint64(1), 5
	if long {
		seeds, each = 10, 100
	}
	effects := map[string]int{"continue": 4, "first turn": 13, "later turn": 12, "fork": 10, "archive": 4}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, k := rand.New(rand.NewPCG(seed, 0)), newKiller(t)
			for tries := 0; k.kills < each && tries < 10*each; tries++ {
				// Turns have the most to lose, so they come up most.
				scenario := slices.Concat(scenarios, scenarios[1:3])[random.IntN(len(scenarios)+2)]
				k.run(killJob{
					Scenario: scenario, Codex: random.IntN(2) == 0, At: 1 + random.IntN(effects[scenario]),
					DelayMicros: 1 + random.IntN(1<<random.IntN(17)),
				})
			}
			if k.finish(); k.kills < each {
				t.Fatalf("only %d kills landed", k.kills)
			}
		})
	}
}
