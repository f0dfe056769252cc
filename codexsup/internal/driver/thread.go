package driver

import (
	"context"
	"errors"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/model"
)

// Archive moves a local thread and its descendants out of the catalog.
func (s *Driver) Archive(ctx context.Context, ref api.Ref, opts api.ArchiveOptions) (api.Archived, error) {
	t, err := s.Targets.Locate(ref)
	if err == nil && t.Home != nil {
		t, err = s.Targets.Complete(ctx, t)
	}
	if err != nil {
		return api.Archived{}, err
	}
	o := s.OnThread(ctx, model.Archive, t)
	o.Req.Confirmed, o.Req.DryRun = opts.ConfirmNoOtherRunner, opts.DryRun
	if err := o.Run(); err != nil {
		return api.Archived{}, api.AsError(err).While("cannot archive %s", api.ShortID(t.Thread))
	}
	archived := api.Archived{ThreadID: t.Thread, Descendants: o.descendants}
	if opts.DryRun {
		archived.Name, archived.UpdatedAt = catalog.Title(o.seen), max(o.seen.UpdatedAt, o.seen.RecencyAt)
		archived.Bytes = o.descendantBytes + sizeOnDisk(o.seen.Path)
	}
	return archived, nil
}

// sizeOnDisk is that of a rollout, plain or compressed, or 0 if it cannot be seen.
func sizeOnDisk(path string) int64 {
	for _, name := range []string{path, path + ".zst"} {
		if info, err := os.Stat(name); err == nil && path != "" {
			return info.Size()
		}
	}
	return 0
}

// Seen is the thread that the operation last read, made or brought back.
func (o *operation) Seen() appserver.Thread { return o.seen }

func (o *operation) listDescendants(e model.Effect) model.Result {
	if err := o.use(e.Route, reader); err != nil {
		return failure(err)
	}
	var archived []appserver.Thread
	var listing errgroup.Group
	listing.Go(func() (err error) {
		archived, err = o.Lease.ArchivedDescendants(o.ctx, e.Thread)
		return err
	})
	threads, err := o.Lease.Descendants(o.ctx, e.Thread)
	if err = errors.Join(err, listing.Wait()); err != nil {
		return failure(api.ErrUnavailable.Errorf("Codex did not list all of its spawned descendants, which go wherever it does; try again").Because(err))
	}
	var result model.Result
	o.descendants, o.descendantBytes = nil, 0
	for i, thread := range slices.Concat(threads, archived) {
		seen := o.sight(thread)
		if seen.Archived = i >= len(threads); !seen.Archived {
			o.descendants, o.descendantBytes = append(o.descendants, thread.ID), o.descendantBytes+sizeOnDisk(thread.Path)
		}
		result.Descendants = append(result.Descendants, seen)
	}
	return result
}

func (o *operation) archive(e model.Effect) model.Result {
	return o.removed(e, o.Lease.ArchiveThread(o.s.Life.Alive, o.fence(e), e.Thread))
}

func (o *operation) deleteThread(e model.Effect) model.Result {
	return o.removed(e, o.Lease.DeleteThread(o.s.Life.Alive, o.fence(e), e.Thread))
}

func (o *operation) removed(e model.Effect, err error) model.Result {
	if err == nil {
		o.s.Loaded.drop(o.place(e.Thread))
		o.home.Catalog.Forget(e.Thread)
	}
	return o.wrote(e, err)
}

func (o *operation) unarchive(e model.Effect) model.Result {
	thread, err := o.Lease.UnarchiveThread(o.s.Life.Alive, o.fence(e), e.Thread)
	if e.Thread == o.Req.Thread {
		o.seen = thread
	}
	return o.wrote(e, err)
}

func (o *operation) rename(e model.Effect) model.Result {
	return o.wrote(e, o.Lease.RenameThread(o.s.Life.Alive, o.fence(e), e.Thread, o.Name))
}

// Over has a Steer or an Interrupt use a connection of the caller's, which may
// be to an endpoint that is no home.
func (o *operation) Over(lease *appserver.Lease) error {
	var usable bool
	if o.Lease, usable = lease.Retain(); !usable {
		return explain.Superseded()
	}
	return nil
}

func (o *operation) findTurn(e model.Effect) model.Result {
	if err := o.revoked(); err != nil {
		return failure(err)
	}
	page, err := o.Lease.ListTurns(o.ctx, appserver.TurnsParams{ThreadID: e.Thread, Limit: 10, ItemsView: homes.BareView})
	if err != nil && !errors.As(err, new(*appserver.RPCError)) {
		return misread(e, err)
	}
	for _, turn := range page.Turns {
		if turn.Status == appserver.TurnInProgress {
			return model.Result{Turn: turn.ID}
		}
	}
	return model.Result{}
}
