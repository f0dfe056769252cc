package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/model"
)

// Replay runs the commands of a transcript and returns it with what followed
// from each. Indented lines are earlier output and are dropped; blank lines
// and lines that start with # are kept. The error is a [*Violation] if an
// invariant broke. docs/protocol.md lists the commands.
func Replay(transcript string) (string, error) {
	if first, _, _ := strings.Cut(strings.TrimPrefix(transcript, "\ufeff"), "\n"); strings.TrimSpace(first) == importScene {
		return replayImports(transcript)
	}
	w := newWorld()
	w.transcript = new(strings.Builder)
	err := w.play(transcript)
	return w.transcript.String(), err
}

func (w *world) play(transcript string) error {
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(transcript, "\ufeff")) {
		number++
		line = strings.TrimRight(line, " \t\r\n")
		if line != strings.TrimLeft(line, " \t") {
			continue
		}
		if w.transcript != nil {
			w.transcript.WriteString(line + "\n")
		}
		if line == "" || line[0] == '#' {
			continue
		}
		if err := w.command(strings.Fields(line)); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if w.violation != nil {
			w.note("%v", w.violation)
			return w.violation
		}
	}
	return nil
}

func (w *world) command(words []string) error {
	line := strings.Join(words, " ")
	switch {
	case line == "shared" && w.begun == [slots]uint8{}:
		w.shared = true
	case line == "recover":
		w.calm()
		w.trySends()
	case (words[0] == "begin" || words[0] == "do") && len(words) > 3:
		if err := w.beginCommand(words[1], words[2], words[3:]); err != nil || words[0] == "begin" {
			return err
		}
		return w.run(words[1], model.Done)
	case words[0] == "run" && len(words) == 2:
		return w.run(words[1], model.Done)
	case words[0] == "run" && len(words) == 4 && words[2] == "to":
		return w.run(words[1], model.Kind(words[3]))
	default:
		moves := w.progress(nil)
		if w.roomy() {
			moves = w.mishaps(moves, everyThread)
		}
		i := slices.IndexFunc(moves, func(m move) bool { return m.String() == line })
		if i < 0 {
			return fmt.Errorf("%q cannot happen now; these can: %q", line, moves)
		}
		w.apply(moves[i])
		w.auditState()
	}
	return nil
}

func (w *world) beginCommand(slotName, processName string, words []string) error {
	slot, process := slotNames.ids[slotName], processNames.ids[processName]
	r, err := parseRequest(words)
	switch {
	case err != nil:
		return err
	case slot == 0 || process == 0:
		return errors.New("an operation needs a slot (a, b or c) and a process (p1 or p2)")
	case w.at[slot-1] != 0:
		return fmt.Errorf("%s is still running; use another slot", slotName)
	case !w.roomy():
		return errors.New("the world has no room for more threads, turns or operations; shorten the transcript")
	}
	r.process = process - 1
	w.apply(move{action: begin, object: slot - 1, request: r})
	w.auditState()
	return nil
}

// run steps an operation without faults until it waits for that kind of effect.
func (w *world) run(slotName string, until model.Kind) error {
	slot := slotNames.ids[slotName]
	if slot == 0 {
		return fmt.Errorf("%q is not a slot; use a, b or c", slotName)
	}
	slot--
	for range patience {
		switch {
		case w.violation != nil, w.at[slot] == 0 && until == model.Done, w.at[slot] != 0 && w.pending(slot).Kind == until:
			return nil
		case w.at[slot] == 0:
			return fmt.Errorf("%s ended before it came to %s", slotName, until)
		}
		w.apply(move{action: step, object: slot})
		w.auditState()
	}
	return fmt.Errorf("%s waits for another operation; run that one first", slotName)
}

// roomy reports whether the state's arrays can take whatever the operations in
// flight, one more and a trial Send may add.
func (s *state) roomy() bool {
	const margin = slots + 1
	return s.threads[firstEphemeral-margin].kind == unused &&
		slices.Max(s.begun[:]) < uint8(formerOwner)/slots-margin &&
		firstForeign+message(s.foreigns) < attended &&
		!slices.ContainsFunc(s.threads[:], func(t thread) bool { return t.length > maxTurns-margin }) &&
		!slices.ContainsFunc(s.chats[:], func(c chat) bool {
			t := &s.threads[c.thread]
			return c.length+t.length-t.through(c.marker) > maxRows-margin
		})
}
