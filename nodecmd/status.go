package nodecmd

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/textx"
)

// MaxStatusItems bounds each list of a [StatusReport].
const MaxStatusItems = 2000

// maxTurnID bounds the id of a turn, in bytes.
const maxTurnID = 256

// Status pushes how the node's threads stand, at once and on every change.
var Status = DefineStream[None, None, StatusReport, None]("codexsup.status.v1", Reads)

// StatusReport is an [api.Overview] of one node.
type StatusReport struct {
	Items   []api.Work `json:"items"`
	Changed []api.Work `json:"changed,omitempty"`
	Error   *api.Error `json:"error,omitzero"`
}

var (
	wholeThreadID = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	workStates    = []api.WorkState{api.WorkWaiting, api.WorkWorking, api.WorkFailed, api.WorkFinished, api.WorkUnknown}
)

// Check bounds the report, and leaves it no say in which host or Chat an item belongs to.
func (r *StatusReport) Check() error {
	for _, items := range [][]api.Work{r.Items, r.Changed} {
		if len(items) > MaxStatusItems {
			return fmt.Errorf("%w: over %d items", ErrTooLarge, MaxStatusItems)
		}
		for i, w := range items {
			if !wholeThreadID.MatchString(w.ThreadID) {
				return fmt.Errorf("%w: an item has no thread id", ErrInvalid)
			}
			if !slices.Contains(workStates, w.State) {
				w.State = api.WorkUnknown
			}
			clip := func(text string, bytes int) string { return textx.Clip(text, bytes, "…") }
			items[i] = api.Work{
				ThreadID: w.ThreadID, TurnID: clip(w.TurnID, maxTurnID), Name: clip(w.Name, 2000), Cwd: clip(w.Cwd, 4096),
				State: w.State, Since: w.Since, Doing: clip(w.Doing, 100), Detail: clip(w.Detail, 500), Joinable: w.Joinable,
				WaitID: clip(w.WaitID, 100),
			}
		}
	}
	return nil
}
