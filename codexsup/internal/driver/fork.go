package driver

import (
	"errors"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/rollout"
)

// observe reads what a fork of the Chat's thread must carry over.
func (o *operation) observe(e model.Effect) model.Result {
	file, err := o.rolloutOf(e.Thread)
	if err != nil {
		return misread(e, err)
	}
	selection, err := rollout.Observe(o.ctx, file)
	if err != nil {
		return failure(rolloutError(err, e.Thread))
	}
	result := model.Result{Selection: model.Selection{Model: selection.Model, Provider: selection.Provider}}
	if e.Turn == "" {
		return result
	}
	result.Lineage.Parent = e.Thread
	if result.Lineage.Tools, o.plan.declared, err = o.declaredIn(file); err != nil {
		return failure(err)
	}
	result.Tools = o.plan.declared
	found := false
	for turn, err := range homes.PageTurns(o.ctx, o.Lease.Conn, appserver.TurnsParams{ThreadID: e.Thread, Limit: homes.NativePage, ItemsView: homes.SummaryView}) {
		if err != nil {
			return misread(e, err)
		}
		if found {
			result.Lineage.Last = turn.ID
			break
		}
		if found = turn.ID == e.Turn; found {
			result.Opener = openerOf(mirror.Visible(turn))
		}
	}
	return result
}

// readBack reads what Codex really made.
func (o *operation) readBack(e model.Effect) model.Result {
	file, err := o.rolloutOf(e.Thread)
	if err != nil {
		return misread(e, err)
	}
	lineage := model.Lineage{Parent: o.seen.ForkedFromID}
	if lineage.Tools, _, err = o.declaredIn(file); err != nil {
		return failure(err)
	}
	page, err := o.Lease.ListTurns(o.ctx, appserver.TurnsParams{ThreadID: e.Thread, Limit: 1, ItemsView: homes.BareView})
	if err != nil && !errors.Is(err, appserver.ErrNotMaterialized) {
		return misread(e, err)
	}
	if len(page.Turns) > 0 {
		lineage.Last = page.Turns[0].ID
	}
	return model.Result{Lineage: lineage}
}

// rolloutOf asks for the path each time, since a revert moves a thread.
func (o *operation) rolloutOf(thread string) (file rollout.File, err error) {
	if o.seen, err = o.home.ReadThread(o.ctx, o.Lease.Conn, thread); err != nil {
		return file, err
	}
	file = rollout.File{Home: o.home.Files(o.Lease.Conn), Path: o.seen.Path, ThreadID: thread}
	switch {
	case o.seen.Archived():
		return file, appserver.ErrArchived
	case file.Home == "":
		return file, explain.NoFiles()
	}
	return file, nil
}

// declaredIn fingerprints a rollout's tools twice: exactly, to compare parent
// and child, and as they were declared, to compare with the binding.
func (o *operation) declaredIn(file rollout.File) (exact, declared string, err error) {
	meta, err := rollout.ReadMeta(o.ctx, file)
	specs := make([]appserver.ToolSpec, len(meta.Tools))
	for i, tool := range meta.Tools {
		err = errors.Join(err, jsonx.Unmarshal(tool.Declaration, &specs[i]))
	}
	if err != nil {
		return "", "", rolloutError(err, file.ThreadID)
	}
	return meta.ToolsDigest, toolsFingerprint(specs), nil
}

func rolloutError(err error, thread string) *api.Error {
	if explain.Cancelled(err) {
		return api.AsError(err)
	}
	e := api.ErrUnavailable.Errorf("the rollout of thread %s cannot be verified, so nothing was done: %v", thread, err).Then(api.StepDiagnose, thread)
	if errors.Is(err, rollout.ErrReplaced) || errors.Is(err, rollout.ErrChanged) || errors.Is(err, rollout.ErrTimeout) {
		return e
	}
	return e.Lasting()
}
