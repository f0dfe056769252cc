package check

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/codexsup/go-sdk/model"
)

// TestMain seeds the walk. Flags on the command line still win, so a longer
// one is -rapid.checks=100000 -rapid.seed=0.
func TestMain(m *testing.M) {
	checks := "500"
	if raceDetector {
		checks = "50"
	}
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": checks, "rapid.steps": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// walker takes a world through dozens of operations and faults, where the
// search has three of each at most.
type walker struct {
	*world
	script strings.Builder
	// sent is the last idempotency key that was used.
	sent message
}

func (w *walker) run(t *rapid.T, command string, do func()) {
	w.script.WriteString(command + "\n")
	do()
	if w.violation != nil {
		transcript, _ := Replay(w.script.String())
		t.Fatalf("%v\n%s", w.violation, transcript)
	}
}

func (w *walker) take(t *rapid.T, m move) {
	w.run(t, m.String(), func() {
		w.apply(m)
		w.auditState()
	})
}

func (w *walker) takeOneOf(t *rapid.T, moves []move) {
	if len(moves) > 0 {
		w.take(t, pick(t, moves...))
	}
}

func pick[V any](t *rapid.T, values ...V) V { return rapid.SampledFrom(values).Draw(t, "") }

func (w *walker) drawRequest(t *rapid.T) request {
	var chats []chatID
	threads := []threadID{newest}
	for id := range chatLimit {
		if w.chats[id].exists {
			chats = append(chats, id)
		}
	}
	for id := range firstEphemeral {
		if w.threads[id].kind != unused {
			threads = append(threads, id)
		}
	}
	verb := model.Continue
	if len(chats) > 0 {
		verb = pick(t, append([]model.Verb{model.Send, model.Send, model.Fork, model.Create}, verbs.values[1:]...)...)
	}
	r := request{verb: verbs.id(verb), process: pick[uint8](t, 0, 0, 1)}
	switch verb {
	case model.Continue:
		r.chat, r.thread = branchChat, source
		if pick(t, false, false, true) {
			r.chat, r.thread = nodeChat, remote
		} else {
			r.mode = pick[uint8](t, 0, 0, 1, 2)
		}
	case model.Create:
		r.chat = plainChat
	case model.Archive, model.Unarchive, model.Rename, model.Duplicate, model.Discard, model.Erase, model.Steer, model.Interrupt:
		r.thread = pick(t, threads...)
	case model.Free:
		// Only a thread that has been warm has an idle timer.
		r.thread = pick(t, slices.DeleteFunc(threads[1:], func(id threadID) bool { return id != source && !w.threads[id].everBound })...)
	case model.Relay, model.Exec:
		r.thread = pick(t, source, spawned, newest)
	default:
		r.chat = pick(t, chats...)
	}
	old := []message{sourceMessage}
	for _, row := range w.chats[r.chat].log() {
		if verb == model.Fork || row.fate != 0 && row.marks&earlier == 0 {
			old = append(old, row.message)
		}
	}
	switch verb {
	case model.Send, model.Ask:
		w.sent++
		r.message = pick(t, append([]message{w.sent, w.sent}, old[1:]...)...)
		r.when = pick[uint8](t, 0, 0, 1, 2)
	case model.Fork:
		r.message, r.child = pick(t, old...), pick(t, firstFork, secondFork)
	case model.Rebind:
		r.thread = pick(t, append(threads, 0)...)
	}
	if rapid.IntRange(0, 15).Draw(t, "") == 7 {
		r.caveat = pick(t, notAdmin, sandboxed, switchedOff, unconfirmed, dryRun)
	}
	return r
}

func (w *walker) actions() map[string]func(*rapid.T) {
	progress := func(t *rapid.T) { w.takeOneOf(t, w.progress(nil)) }
	return map[string]func(*rapid.T){
		"begin": func(t *rapid.T) {
			if slot := pick[uint8](t, 0, 1, 2); w.at[slot] == 0 && w.roomy() && w.sent < firstForeign-1 {
				w.take(t, move{action: begin, object: slot, request: w.drawRequest(t)})
			}
		},
		"progress": progress,
		"stride": func(t *rapid.T) {
			slot := pick[uint8](t, 0, 1, 2)
			for n := rapid.IntRange(1, 12).Draw(t, ""); n > 0 && w.at[slot] != 0; n-- {
				w.take(t, move{action: step, object: slot})
			}
		},
		"mishap": func(t *rapid.T) {
			if w.roomy() && pick(t, false, false, true) {
				w.takeOneOf(t, w.mishaps(nil, everyThread))
			}
		},
	}
}

func TestInvariantsHoldOnLongRandomWalks(t *testing.T) {
	longest, mostBegun := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		w := &walker{world: newWorld(), sent: sourceMessage}
		if rapid.Bool().Draw(t, "shared") {
			w.run(t, "shared", func() { w.shared = true })
		}
		t.Repeat(w.actions())
		w.run(t, "recover", func() {
			w.calm()
			w.trySends()
		})
		script := w.script.String()
		longest, mostBegun = max(longest, strings.Count(script, "\n")), max(mostBegun, strings.Count(script, "begin"))
	})
	t.Logf("up to %d moves and %d operations in one walk", longest, mostBegun)
	if longest < 100 {
		t.Errorf("the longest walk had %d moves, which is no deeper than the search", longest)
	}
}
