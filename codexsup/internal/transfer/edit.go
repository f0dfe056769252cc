package transfer

import (
	"cmp"
	"context"
	"strings"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

// Rename serves the Supervisor's method of that name.
func (c *Carrier) Rename(ctx context.Context, ref api.Ref, name string) error {
	t, err := c.editable(ctx, ref)
	name = strings.TrimSpace(name)
	if err = cmp.Or(err, records.CheckLabels(&name)); err != nil {
		return err
	}
	switch {
	case name == "":
		return api.ErrInvalidArgument.Errorf("the name is blank, and Codex cannot take a name away; give another")
	case t.Home == nil:
		_, err = fleet.Call(ctx, c.Nodes, t.NodeID, nodecmd.Rename, nodecmd.RenameParams{ThreadParams: nodecmd.ThreadParams{ThreadID: t.Thread}, Name: name})
		return err
	}
	o := c.Driver.OnThread(ctx, model.Rename, t)
	o.Name = name
	return shown(ctx, t, o.Run())
}

// Unarchive serves the Supervisor's method of that name.
func (c *Carrier) Unarchive(ctx context.Context, ref api.Ref) error {
	t, err := c.editable(ctx, ref)
	switch {
	case err != nil:
		return err
	case t.Home == nil:
		_, err = fleet.Call(ctx, c.Nodes, t.NodeID, nodecmd.Unarchive, nodecmd.ThreadParams{ThreadID: t.Thread})
		return err
	}
	return shown(ctx, t, c.Driver.OnThread(ctx, model.Unarchive, t).Run())
}

func (c *Carrier) editable(ctx context.Context, ref api.Ref) (target.Target, error) {
	t, err := c.Targets.Locate(ref)
	if err == nil && t.Home == nil {
		err = c.Caller.Require(api.ScopeAdmin)
	}
	if err != nil {
		return t, err
	}
	return c.Targets.Complete(ctx, t)
}

// shown returns a write's error or, once the resident catalog shows the thread as it now is, nil.
func shown(ctx context.Context, t target.Target, failure error) error {
	if index := t.Home.Catalog.Resident(false); index != nil && failure == nil {
		if thread, _, err := locate(ctx, t, t.Home.ReadThread); err == nil {
			index.Await(ctx, thread)
		}
	}
	return failure
}
