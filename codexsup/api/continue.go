package api

import "github.com/codexsup/go-sdk/model"

// Mode is how a Chat carries its source on. The zero value is a branch: a new
// thread that is given the visible messages, on a model that Codex chooses.
type Mode = model.Mode

// In these modes the model sees all that it saw in the source, which may be one
// that `codex exec` made. The thread keeps its own model, effort, instructions
// and tools, and the first two can be changed.
const (
	// ContinueFull runs on a fork that Codex makes at the first turn.
	ContinueFull = model.Full
	// ContinueInPlace runs on the source itself, and needs [ScopeAdmin]. It is
	// refused while another client has the thread, and lets go after each turn.
	ContinueInPlace = model.InPlace
)

// StepContinueFull has as its Target a thread that only [ContinueFull] or [ContinueInPlace] takes.
const StepContinueFull Action = "continueFull"

// ContinueOptions adjust how a thread is continued.
type ContinueOptions struct {
	// Mode picks the Chat too: a source has one of each.
	Mode Mode `json:"mode,omitzero"`
	// Model and Effort are as in [ChatPatch], and need a Mode.
	Model  string `json:"model,omitzero"`
	Effort string `json:"effort,omitzero"`
	// Fresh makes a new Chat from the source as it is now, and keeps the old one.
	Fresh bool `json:"fresh,omitzero"`
	// Cwd is where the Chat works, in place of the source's folder. It also
	// repoints a Chat that exists.
	Cwd string `json:"cwd,omitzero"`
	// AllowProviderChange is as in [ChatPatch].
	AllowProviderChange bool `json:"allowProviderChange,omitzero"`
}
