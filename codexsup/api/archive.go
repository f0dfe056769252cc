package api

// ArchiveOptions adjust [Supervisor.Archive].
type ArchiveOptions struct {
	// ConfirmNoOtherRunner is the caller's word that no other Codex client is
	// using the thread. Codex cannot check and archive in one step.
	ConfirmNoOtherRunner bool `json:"confirmNoOtherRunner,omitzero"`
	// DryRun passes every gate and archives nothing. It needs no confirmation.
	DryRun bool `json:"dryRun,omitzero"`
}

// Archived names what an archive moved, or in a dry run would move.
type Archived struct {
	ThreadID    string   `json:"threadId"`
	Descendants []string `json:"descendants,omitempty"`
}
