package transfer

import (
	"cmp"
	"context"
	"errors"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/internal/threadfile"
	"github.com/codexsup/go-sdk/nodecmd"
	"github.com/codexsup/go-sdk/rollout"
)

// Rescue serves the Supervisor's method of that name.
func (c *Carrier) Rescue(ctx context.Context, ref api.Ref, opts api.RescueOptions) (api.Imported, error) {
	t, err := c.Targets.Locate(ref)
	if err = cmp.Or(err, c.mayMake(t, opts.NewThread)); err == nil {
		t, err = c.Targets.Complete(ctx, t)
	}
	if err != nil {
		return api.Imported{}, err
	}
	made, err := c.rescue(ctx, t, opts)
	if err != nil {
		return api.Imported{}, api.AsError(err).While("cannot rescue %s", api.ShortID(t.Thread))
	}
	return made, nil
}

func (c *Carrier) rescue(ctx context.Context, t target.Target, opts api.RescueOptions) (api.Imported, error) {
	if t.Home == nil {
		params := nodecmd.RescueParams{ThreadParams: nodecmd.ThreadParams{ThreadID: t.Thread}, RescueOptions: opts}
		made, err := fleet.Stream(ctx, c.Nodes, t.NodeID, nodecmd.Rescue, params, nil, nil)
		return fromNode(t, made, opts.DryRun, err)
	}
	indexed, file, err := locate(ctx, t, t.Home.ReadThread)
	if errors.As(err, new(*appserver.RPCError)) || errors.Is(err, appserver.ErrNoThread) {
		if file, err = rollout.FindThread(ctx, file.Home, t.Thread); errors.Is(err, rollout.ErrNotFound) {
			err = appserver.ErrNoThread
		}
	}
	if err != nil {
		return api.Imported{}, explain.Native(err, t.Thread)
	}
	thread, err := threadfile.Rescue(ctx, file)
	if err != nil {
		return api.Imported{}, sourceError(err, t.Thread)
	}
	defer thread.Close()
	if indexed.ID == "" {
		titles, _ := catalog.Titles(file.Home) // a thread is worth having without its name
		indexed.Name = titles[t.Thread]
	}
	// Codex's index was written before the damage, so it is the better witness.
	thread.Name, thread.Model, thread.Provider = indexed.Name, cmp.Or(indexed.Model, thread.Model), cmp.Or(indexed.ModelProvider, thread.Provider)
	if opts.Cwd == "" {
		if opts.Cwd = cmp.Or(indexed.Cwd, thread.Cwd); !homes.IsDir(opts.Cwd) && homes.IsDir(thread.Cwd) {
			opts.Cwd = thread.Cwd
		}
	}
	if err := checkFolder(opts.Cwd); err != nil {
		return api.Imported{}, err
	}
	return c.make(ctx, t, thread, opts.NewThread, &file, opts.DryRun)
}
