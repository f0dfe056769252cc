package agenttools

import (
	"errors"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

const (
	maxPreview   = 500
	maxToolTurns = 20
	// maxToolItems bounds the bytes in all the items of a read.
	maxToolItems = 256 << 10
)

// toolThread is Codex's thread without its rollout path, Git remote or commit.
// It names what may go out, so what a later Codex adds stays in.
type toolThread struct {
	ID             string           `json:"id"`
	SessionID      string           `json:"sessionId,omitzero"`
	Name           string           `json:"name,omitzero"`
	Preview        string           `json:"preview,omitzero"`
	Cwd            string           `json:"cwd,omitzero"`
	Status         appserver.Status `json:"status"`
	Source         appserver.Source `json:"source,omitzero"`
	Ephemeral      bool             `json:"ephemeral,omitzero"`
	Archived       bool             `json:"archived,omitzero"`
	CreatedAt      int64            `json:"createdAt,omitzero"`
	UpdatedAt      int64            `json:"updatedAt,omitzero"`
	RecencyAt      int64            `json:"recencyAt,omitzero"`
	Model          string           `json:"model,omitzero"`
	ModelProvider  string           `json:"modelProvider,omitzero"`
	CLIVersion     string           `json:"cliVersion,omitzero"`
	GitInfo        toolGit          `json:"gitInfo,omitzero"`
	ForkedFromID   string           `json:"forkedFromId,omitzero"`
	ParentThreadID string           `json:"parentThreadId,omitzero"`
	Turns          []appserver.Turn `json:"turns,omitzero"`
	// Truncated says that older turns or items were left out.
	Truncated bool `json:"truncated,omitzero"`
}

type toolGit struct {
	Branch string `json:"branch"`
}

type threadReply struct {
	Thread toolThread `json:"thread"`
}

func (r *toolRun) show(t appserver.Thread) toolThread {
	shown := toolThread{
		ID: t.ID, SessionID: t.SessionID, Name: catalog.Title(t), Cwd: t.Cwd, Status: t.Status, Source: t.Source,
		Ephemeral: t.Ephemeral, Archived: t.Archived(), CreatedAt: t.CreatedAt, UpdatedAt: t.UpdatedAt, RecencyAt: t.RecencyAt,
		Model: t.Model, ModelProvider: t.ModelProvider, CLIVersion: t.CLIVersion, GitInfo: toolGit{t.GitBranch},
		ForkedFromID: t.ForkedFromID, ParentThreadID: t.ParentThreadID,
	}
	if r.raw {
		shown.Preview = r.clean(t.Preview, maxPreview)
	}
	return shown
}

// read gives a thread with its newest turns, oldest first as Codex has them.
func (v *visit) read(thread found, withTurns bool) (threadReply, error) {
	shown := v.show(thread.Thread)
	if !withTurns {
		return threadReply{shown}, nil
	}
	page, err := v.newestTurns(thread.Thread)
	if err != nil {
		return threadReply{}, explain.Native(err, thread.ID)
	}
	shown.Turns, shown.Truncated = []appserver.Turn{}, page.NextCursor != ""
	room := maxToolItems
	for i, turn := range page.Turns {
		// The reader of a private Codex sees the runner's turn as interrupted.
		if i == 0 && turn.Unfinished() && thread.Status.Type == appserver.StatusActive {
			turn.Status = appserver.TurnInProgress
		}
		if turn.Items, room, err = v.newestItems(turn.Items, room); err != nil {
			return threadReply{}, err
		}
		if shown.Turns = append(shown.Turns, turn); room < 0 {
			shown.Truncated = true
			break
		}
	}
	slices.Reverse(shown.Turns)
	return threadReply{shown}, nil
}

func (v *visit) newestTurns(thread appserver.Thread) (appserver.TurnPage, error) {
	if thread.Ephemeral {
		return appserver.TurnPage{}, nil
	}
	params := appserver.TurnsParams{ThreadID: thread.ID, Limit: maxToolTurns}
	page, err := gatedRead(v.ctx, v, v.reader.ListTurns, params)
	if errors.Is(err, appserver.ErrTooLarge) {
		params.ItemsView = "summary"
		page, err = gatedRead(v.ctx, v, v.reader.ListTurns, params)
	}
	if errors.Is(err, appserver.ErrNotMaterialized) {
		return page, nil
	}
	return page, err
}

// newestItems measures items as they will go out, and gives a negative room if it dropped any.
func (r *toolRun) newestItems(items []appserver.Item, room int) (kept []appserver.Item, left int, err error) {
	for i, item := range slices.Backward(items) {
		var clean jsonx.Raw
		if clean, err = r.encode(item); err != nil {
			return nil, 0, err
		}
		if room -= len(clean); room < 0 {
			return items[i+1:], room, nil
		}
		items[i].Raw = clean
	}
	return items, room, nil
}
