package codexsup_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// rolledBack makes a legacy thread with the oldest Codex, which alone rolls back. A step "-N" takes back N turns.
func (f *fixture) rolledBack(steps []string) string {
	usual := f.home.Codex
	defer func() { f.home.Codex = usual }()
	f.home.Codex = expect.Must(codextest.Install(f.ctx, codextest.OldestVersion, nil))(f.t)
	a := f.author(true)
	for _, step := range steps {
		switch step {
		case "-1", "-2", "-3":
			a.write("thread/rollback", map[string]any{"threadId": a.thread, "numTurns": int(step[1] - '0')})
		case "shell":
			a.turn("thread/shellCommand", map[string]any{"command": "true"})
		case "review":
			a.turn("review/start", map[string]any{"target": map[string]string{"type": "custom", "instructions": "look"}})
		case "overflow": // Codex compacts in the middle of this turn.
			f.home.Model.Enqueue(codextest.Exec("true").WithUsage(5_000_000, 0, 0))
			a.do("say")
		case "steer", "stop":
			a.disturb(step)
		default:
			a.do(step)
		}
	}
	a.finish()
	return a.thread
}

// disturb runs a turn that is steered or stopped while the model answers.
func (a *author) disturb(how string) {
	held, events := codextest.Hold(codextest.Say("held")), a.conn.Subscribe(a.thread)
	defer events.Close()
	a.home.Model.Enqueue(held.Reply)
	say := func() []map[string]string {
		a.count++
		return []map[string]string{{"type": "text", "text": fmt.Sprint("say ", a.count)}}
	}
	var started struct {
		Turn appserver.Turn `json:"turn"`
	}
	a.ok(a.conn.Write(a.ctx, nil, "turn/start", map[string]any{"threadId": a.thread, "input": say()}, &started))
	<-held.Started
	if how == "stop" {
		a.write("turn/interrupt", map[string]any{"threadId": a.thread, "turnId": started.Turn.ID})
	} else {
		a.write("turn/steer", map[string]any{"threadId": a.thread, "expectedTurnId": started.Turn.ID, "input": say()})
		held.Release()
	}
	a.awaitEnd(events)
}

// prompts are the numbered prompts that a text holds, also as part of a command or a reply.
func prompts(text string) []string {
	found := regexp.MustCompile(`(say|run|image|abandoned) \d+`).FindAllString(text, -1)
	slices.Sort(found)
	return slices.Compact(found)
}

func TestWhatWasRolledBackDoesNotTravel(t *testing.T) {
	t.Parallel()
	// The review comes early: the oldest Codex alone forgets the compactions before one that is rolled back.
	threads := [][]string{strings.Fields("run -1 say review -1 say compact say -1 say overflow -1 image say -1 say -2 fork compact -1 stop say -1 steer -1 say shell -1 say")}
	for seed := range seeds(0) {
		random, steps := rand.New(rand.NewPCG(uint64(seed), 18)), []string{"say"}
		kinds := strings.Fields("say say run compact overflow steer stop shell fork -1 -1 -2 -3")
		for range 12 {
			steps = append(steps, kinds[random.IntN(len(kinds))])
		}
		threads = append(threads, append(steps, "say"))
	}
	for _, steps := range threads {
		t.Run(strings.Join(steps, " "), func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			source := f.rolledBack(steps)
			turns, file := f.shown(source), f.export(source)
			imported := expect.Must(f.take(file))(t)
			rescued := expect.Must(f.sup().Rescue(f.ctx, codexsup.Ref{ThreadID: source}, codexsup.RescueOptions{NewThread: codexsup.NewThread{IdempotencyKey: "rescue"}}))(t)
			f.say(expect.Must(f.carryOn(source, inFull))(t).Key, "next")
			full := conversation(t, f.home.Model.Last())
			want := conversation(t, f.resumed(source))
			kept := prompts(fmt.Sprint(turns, want))

			decoder := expect.Must(zstd.NewReader(nil))(t)
			defer decoder.Close()
			sameList(t, "the prompts in the file", prompts(string(expect.Must(decoder.DecodeAll(file, nil))(t))), kept...)
			for path, text := range f.rollouts() {
				if strings.Contains(path, rescued.ThreadID) {
					sameList(t, "the prompts in the rescued thread", prompts(text), kept...)
				}
			}
			sameList(t, "the rescued turns, and the turns that were reported", []int{len(f.shown(rescued.ThreadID)), rescued.Turns, imported.Turns}, len(turns), len(turns), len(turns))
			sameList(t, "the imported turns", f.shown(imported.ThreadID), turns...)
			sameList(t, "the model's items after an import", conversation(t, f.resumed(imported.ThreadID)), want...)
			sameList(t, "the model's items in a full continuation", full, want...)
		})
	}
}
