package nodecmd

import "github.com/codexsup/go-sdk/codexsup/api"

// The kinds of access that change a node's threads without running a turn.
const (
	// Imports makes new threads, by import, copy or rescue.
	Imports Access = "imports"
	// Edits renames and unarchives threads.
	Edits Access = "edits"
)

// Piece is the next part of an exported file, or word of progress.
type Piece struct {
	Data     []byte        `json:"data,omitzero"`
	Progress *api.Progress `json:"progress,omitzero"`
}

// ThreadParams name one of the node's threads by its whole id.
type ThreadParams struct {
	ThreadID string `json:"threadId"`
}

// RescueParams are those of [Rescue].
type RescueParams struct {
	ThreadParams
	api.RescueOptions
}

// RenameParams are those of [Rename].
type RenameParams struct {
	ThreadParams
	Name string `json:"name"`
}

// The methods of these names of the node's Supervisor. Rescue is a stream only
// so that it may take long.
var (
	Export    = DefineStream[ThreadParams, None, Piece, api.Exported]("codexsup.export.v1", Reads)
	Import    = DefineStream[api.NewThread, Piece, Piece, api.Imported]("codexsup.import.v1", Imports)
	Rescue    = DefineStream[RescueParams, None, None, api.Imported]("codexsup.rescue.v1", Imports)
	Rename    = Define[RenameParams, None]("codexsup.rename.v1", Edits)
	Unarchive = Define[ThreadParams, None]("codexsup.unarchive.v1", Edits)
)
