package codexsup

import (
	"context"

	"github.com/codexsup/go-sdk/model"
)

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

// Archive moves a local thread, and the threads that it spawned, out of the
// catalog. Codex's `thread/unarchive` brings them back.
//
// It reads Codex afresh, and refuses if the thread or a descendant is running,
// held by another process or bound to a Chat, or if a branch of the thread has
// not run its first turn.
func (s *Supervisor) Archive(ctx context.Context, ref Ref, opts ArchiveOptions) (Archived, error) {
	t, err := s.locate(ref)
	if err == nil && t.home != nil {
		t, err = s.complete(ctx, t)
	}
	if err != nil {
		return Archived{}, err
	}
	o := s.newOperation(ctx, t.agent, model.Request{
		Verb: model.Shelve, Route: t.route(), Thread: t.thread, Confirmed: opts.ConfirmNoOtherRunner, DryRun: opts.DryRun,
	})
	if err := o.run(); err != nil {
		return Archived{}, AsError(err).with("cannot archive %s", ShortID(t.thread))
	}
	return Archived{ThreadID: t.thread, Descendants: o.descendants}, nil
}

func (o *operation) listDescendants(e model.Effect) model.Result {
	if err := o.use(e.Route, reader); err != nil {
		return failure(err)
	}
	threads, err := o.lease.Descendants(o.ctx, e.Thread)
	if err != nil {
		return failure(ErrUnavailable.Errorf("Codex did not list all of its spawned descendants, which would go with it; try again").because(err))
	}
	var result model.Result
	o.descendants = nil
	for _, thread := range threads {
		result.Descendants = append(result.Descendants, o.sight(thread))
		o.descendants = append(o.descendants, thread.ID)
	}
	return result
}

func (o *operation) archive(e model.Effect) model.Result {
	err := o.lease.ArchiveThread(o.s.life, o.fence(e), e.Thread)
	if err == nil {
		o.s.loaded.drop(o.place(e.Thread))
		o.home.catalog.forget(e.Thread)
	}
	return o.wrote(e, err)
}
