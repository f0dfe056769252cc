package transfer

import (
	"errors"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/nodecmd"
)

// A node is not trusted, so what it says is bounded and made harmless.
const (
	maxRepairs = 1000
	maxText    = 1 << 10
)

func tamed(text string) string { return textx.Clip(textx.Inert(text), maxText, "…") }

func tamedRepairs(said []api.Repair) []api.Repair {
	said = said[:min(len(said), maxRepairs)]
	for i, repair := range said {
		said[i].Kind, said[i].Message = tamed(repair.Kind), tamed(repair.Message)
	}
	return said
}

// fromNode checks a node's account of the thread that it made.
func fromNode(node target.Target, made api.Imported, dryRun bool, err error) (api.Imported, error) {
	if dryRun {
		made.ThreadID = ""
	}
	switch {
	case errors.Is(err, api.ErrUncertain), err == nil && !dryRun && !target.Whole.MatchString(made.ThreadID):
		return api.Imported{}, api.ErrUncertain.Errorf("the node did not say whether it made the thread; do the same again, which gives one copy either way").Because(err)
	case err != nil:
		return api.Imported{}, err
	}
	made.HostID, made.Name, made.Repairs = node.HostID, tamed(made.Name), tamedRepairs(made.Repairs)
	return made, nil
}

// relay passes on the progress in a node's piece, if it has any.
func relay(piece nodecmd.Piece, stage api.Stage, progress func(api.Progress)) {
	if p := piece.Progress; p != nil && p.Total > 0 {
		progress(api.Progress{Stage: stage, Done: min(max(p.Done, 0), p.Total), Total: p.Total})
	}
}
