package driver

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/model"
)

// Archive serves the Supervisor's method of that name.
func (s *Driver) Archive(ctx context.Context, ref api.Ref, opts api.ArchiveOptions) (api.Archived, error) {
	t, err := s.Targets.Locate(ref)
	if err == nil && t.Home != nil {
		t, err = s.Targets.Complete(ctx, t)
	}
	if err != nil {
		return api.Archived{}, err
	}
	o := s.NewOperation(ctx, t.Agent, model.Request{
		Verb: model.Archive, Route: t.Route(), Thread: t.Thread, Confirmed: opts.ConfirmNoOtherRunner, DryRun: opts.DryRun,
	})
	if err := o.Run(); err != nil {
		return api.Archived{}, api.AsError(err).While("cannot archive %s", api.ShortID(t.Thread))
	}
	return api.Archived{ThreadID: t.Thread, Descendants: o.descendants}, nil
}

func (o *operation) listDescendants(e model.Effect) model.Result {
	if err := o.Use(e.Route, reader); err != nil {
		return failure(err)
	}
	threads, err := o.Lease.Descendants(o.ctx, e.Thread)
	if err != nil {
		return failure(api.ErrUnavailable.Errorf("Codex did not list all of its spawned descendants, which would go with it; try again").Because(err))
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
	err := o.Lease.ArchiveThread(o.s.Life.Alive, o.fence(e), e.Thread)
	if err == nil {
		o.s.Loaded.drop(o.place(e.Thread))
		o.home.Catalog.Forget(e.Thread)
	}
	return o.wrote(e, err)
}
