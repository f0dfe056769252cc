package node

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/redact"
	"github.com/codexsup/go-sdk/nodecmd"
)

func init() { handle(nodecmd.Diagnose, (*node).diagnose) }

func (n *node) diagnose(ctx context.Context, p nodecmd.DiagnoseParams) (codexsup.Diagnosis, error) {
	home, err := n.home()
	if err != nil {
		return codexsup.Diagnosis{}, err
	}
	diagnosis, err := n.sup.Diagnose(ctx, codexsup.Ref{HostID: codexsup.LocalHost, ThreadID: p.ThreadID})
	for i := range diagnosis.Findings {
		f := &diagnosis.Findings[i]
		f.Message, f.Advice = redact.Failure(f.Message, home.Dir), redact.Failure(f.Advice, home.Dir)
	}
	return diagnosis, err
}
