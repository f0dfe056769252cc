package nodecmd

import "github.com/codexsup/go-sdk/codexsup/api"

// Diagnose checks a node's Codex and its store, or one of its threads.
var Diagnose = Define[DiagnoseParams, api.Diagnosis]("codexsup.diagnose.v1", Reads)

// DiagnoseParams has no thread for the node as a whole.
type DiagnoseParams struct {
	ThreadID string `json:"threadId,omitzero"`
}

func (p *DiagnoseParams) check() error { return optional("threadId", &p.ThreadID, maxID) }
