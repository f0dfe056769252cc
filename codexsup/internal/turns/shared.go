package turns

import (
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/store"
)

// Shared is a running turn as other processes see it, and as it is found after
// its own has died. Its id is the turn's.
var Shared = store.Notes[Snapshot]{Kind: "progress"}

// Snapshot is a turn's progress a moment ago, with its long texts cut.
type Snapshot struct {
	Progress
	// Native is the turn's id in Codex.
	Native string
}

// Letters carry another process's stop or answer to a turn's runner, and the
// outcome back.
var Letters = store.Notes[Letter]{Kind: "letter"}

// Letter is a stop, unless it names a Request.
type Letter struct {
	Turn    string
	Request string
	Answer  api.Answer
	// Served and Error are the runner's.
	Served bool
	Error  *api.Error
}
