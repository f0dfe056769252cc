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
	// A dry run also gives the thread's title, its last use in Unix seconds, and
	// the size of its rollout and its descendants', where those can be seen.
	Name      string `json:"name,omitzero"`
	UpdatedAt int64  `json:"updatedAt,omitzero"`
	Bytes     int64  `json:"bytes,omitzero"`
}
