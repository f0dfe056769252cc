package api

// StepRescue has as its Target a thread that [Supervisor.Rescue] may mend.
const StepRescue Action = "rescue"

// Progress tells how far a long transfer has come. It is reported about ten
// times a second at most, on the caller's goroutine.
type Progress struct {
	Stage Stage `json:"stage"`
	// Done and Total count bytes. Both are zero where that is not known.
	Done  int64 `json:"done"`
	Total int64 `json:"total"`
}

// Stage is one part of a transfer.
type Stage string

// The stages, in order.
const (
	// StageReading reads the source's rollouts.
	StageReading Stage = "reading"
	// StageSending hands the file to the host that takes it in.
	StageSending Stage = "sending"
	// StageMaking has Codex make the new thread.
	StageMaking Stage = "making"
)

// Repair is one way in which a file or a new thread differs from its source.
type Repair struct {
	// Kind is a stable name, such as "torn_record".
	Kind string `json:"kind"`
	// Message holds no text from the thread.
	Message string `json:"message"`
	// Lost means that something is missing, as opposed to mended.
	Lost bool `json:"lost,omitzero"`
}

// ExportOptions adjust [Supervisor.Export].
type ExportOptions struct {
	Progress func(Progress) `json:"-"`
}

// Exported describes the file that an export wrote.
type Exported struct {
	ThreadID string   `json:"threadId"`
	Name     string   `json:"name,omitzero"`
	Turns    int      `json:"turns"`
	Bytes    int64    `json:"bytes"`
	Repairs  []Repair `json:"repairs,omitempty"`
}

// NewThread says how an import, copy or rescue is to make its thread.
type NewThread struct {
	// Cwd is the absolute path of its folder, on the host that gets it.
	Cwd string `json:"cwd,omitzero"`
	// Model and Provider replace the source's.
	Model    string `json:"model,omitzero"`
	Provider string `json:"provider,omitzero"`
	// IdempotencyKey tells copies apart. One conversation, folder, model and key
	// give one thread, until that is archived or deleted.
	IdempotencyKey string `json:"idempotencyKey,omitzero"`
}

// ImportOptions say where [Supervisor.Import] puts a thread. Cwd is required.
type ImportOptions struct {
	// HostID is [LocalHost] when empty.
	HostID string `json:"hostId,omitzero"`
	Agent  string `json:"agentId,omitzero"`
	NewThread
}

// CopyOptions say where [Supervisor.Copy] puts a thread. Cwd is required.
type CopyOptions struct {
	// To is a host id, and [LocalHost] when empty.
	To string `json:"to,omitzero"`
	NewThread
	Progress func(Progress) `json:"-"`
}

// RescueOptions adjust [Supervisor.Rescue]. Cwd is the source's when empty.
type RescueOptions struct {
	// DryRun lists the repairs and makes nothing.
	DryRun bool `json:"dryRun,omitzero"`
	NewThread
}

// Imported is the thread that an import, copy or rescue made.
type Imported struct {
	HostID string `json:"hostId"`
	// ThreadID is empty after a dry run.
	ThreadID string `json:"threadId,omitzero"`
	Name     string `json:"name,omitzero"`
	Turns    int    `json:"turns"`
	// Repeated means that an earlier call made the thread, and this one none.
	Repeated bool     `json:"repeated,omitzero"`
	Repairs  []Repair `json:"repairs"`
}
