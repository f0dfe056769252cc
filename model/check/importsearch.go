package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/model"
)

// importScene names the search of an [importWorld], and begins its transcripts.
const importScene = "imports"

// searchImports visits every interleaving, breadth first, and adds to the report.
func searchImports(b Bounds, report *Report) {
	type visit struct {
		importWorld
		transcript string
	}
	type key struct {
		importState
		ops [slots + 1]model.Identity
	}
	seen := map[key]bool{}
	for queue := []visit{{importWorld{importState: importState{faults: b.Faults}}, importScene + "\n"}}; len(queue) > 0; queue = queue[1:] {
		for _, move := range queue[0].moves(b.Operations) {
			next := visit{queue[0].importWorld, queue[0].transcript + move.name + "\n"}
			next.play(move)
			report.Moves++
			if report.Violation = next.verdict(next.transcript); report.Violation != nil {
				return
			}
			k := key{importState: next.importState}
			for slot, op := range next.ops {
				k.ops[slot] = op.Identity()
			}
			if !seen[k] {
				seen[k], queue = true, append(queue, next)
				report.States++
			}
		}
	}
	report.Cases++
}

// verdict is the violation that the world shows, now or to a repeat.
func (w *importWorld) verdict(transcript string) *Violation {
	broken := w.broken
	if broken == nil {
		broken = w.try()
	}
	if broken != nil {
		broken.Transcript = transcript + "  " + broken.Error() + "\n"
	}
	return broken
}

func replayImports(script string) (transcript string, _ error) {
	w := importWorld{importState: importState{faults: maxFaults}}
	for line := range strings.Lines(strings.TrimPrefix(script, "\ufeff")) {
		name := strings.TrimRight(line, "\r\n")
		if name == "" || name[0] == ' ' {
			continue
		}
		if transcript += name + "\n"; name == importScene {
			continue
		}
		moves := w.moves(slots)
		i := slices.IndexFunc(moves, func(move importMove) bool { return move.name == name })
		if i < 0 {
			return transcript, fmt.Errorf("%q cannot happen here", name)
		}
		w.play(moves[i])
		if broken := w.verdict(transcript); broken != nil {
			return broken.Transcript, broken
		}
	}
	return transcript, nil
}
