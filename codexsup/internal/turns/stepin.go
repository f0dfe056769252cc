package turns

import (
	"slices"

	"github.com/codexsup/go-sdk/codexsup/api"
)

// StepIn gives what a turn of this process knows of an item beyond its event.
func StepIn(turn api.Turn, id string) Step {
	own, here := turn.(*handle)
	if !here {
		return Step{}
	}
	steps := own.turn.Progress().Steps
	if i := slices.IndexFunc(steps, func(step Step) bool { return step.ID == id }); i >= 0 {
		return steps[i]
	}
	return Step{}
}
