package nodecmd

import "cmp"

// Diff shows the changes in the Git work tree of a listed thread's folder. It
// reads files that no thread holds, so it takes the consent that a turn does.
var Diff = Define[DiffParams, DiffReply]("codexsup.diff.v1", Turns)

// DiffParams names the thread, and the Codex home that its Chat is pinned to.
type DiffParams struct {
	ThreadID     string `json:"threadId"`
	SourceHomeID string `json:"sourceHomeId,omitzero"`
}

func (p *DiffParams) check() error {
	return cmp.Or(required("threadId", &p.ThreadID, maxID), checkHome(&p.SourceHomeID))
}

// DiffReply is the answer to /diff, in Markdown.
type DiffReply struct {
	Text string `json:"text"`
}
