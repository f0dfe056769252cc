package transfer

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/driver"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/internal/threadfile"
	"github.com/codexsup/go-sdk/nodecmd"
	"github.com/codexsup/go-sdk/rollout"
)

// Import serves the Supervisor's method of that name.
func (c *Carrier) Import(ctx context.Context, file io.Reader, opts api.ImportOptions) (api.Imported, error) {
	to, err := c.destination(opts.Agent, opts.HostID, opts.NewThread)
	if err != nil {
		return api.Imported{}, err
	}
	imported, err := c.take(ctx, to, file, opts.NewThread, func(int64) {})
	if err != nil {
		return api.Imported{}, api.AsError(err).While("cannot import the file")
	}
	return imported, nil
}

// anyThread stands in for a thread that is not made yet.
const anyThread = "00000000"

// destination checks what can be checked of a host before it is sent anything.
func (c *Carrier) destination(agent, hostID string, opts api.NewThread) (target.Target, error) {
	to, err := c.Targets.Locate(api.Ref{Agent: agent, HostID: hostID, ThreadID: anyThread})
	if err = cmp.Or(err, c.mayMake(to, opts)); err != nil {
		return to, err
	}
	if opts.Cwd == "" {
		return to, api.ErrInvalidArgument.Errorf("name the folder that the new thread is to work in")
	}
	if to.Home == nil {
		_, err = c.Nodes.Live(to.NodeID, nodecmd.Import.Name)
		return to, err
	}
	return to, checkFolder(opts.Cwd)
}

func (c *Carrier) mayMake(on target.Target, opts api.NewThread) error {
	if on.Home == nil {
		if err := c.Caller.Require(api.ScopeAdmin); err != nil {
			return err
		}
	} else if on.Home.Dir == "" {
		return explain.NoFiles()
	}
	return records.CheckLabels(&opts.Model, &opts.Provider, &opts.IdempotencyKey)
}

func checkFolder(cwd string) error {
	if !filepath.IsAbs(cwd) || !homes.IsDir(cwd) {
		return api.ErrInvalidArgument.Errorf("there is no folder %.300q for the new thread to work in; make it, or give the absolute path of another", cwd)
	}
	return nil
}

// take makes a thread from an exported file. sent is told how much a node has got.
func (c *Carrier) take(ctx context.Context, to target.Target, file io.Reader, opts api.NewThread, sent func(int64)) (api.Imported, error) {
	if to.Home == nil {
		imported, err := fleet.Stream(ctx, c.Nodes, to.NodeID, nodecmd.Import, opts, Pieces(file), func(piece nodecmd.Piece) error {
			if piece.Progress != nil {
				sent(piece.Progress.Done)
			}
			return nil
		})
		return fromNode(to, imported, false, err)
	}
	thread, err := threadfile.Open(ctx, file)
	if err != nil {
		return api.Imported{}, fileError(err)
	}
	defer thread.Close()
	return c.make(ctx, to, thread, opts, nil, false)
}

// make stages a thread and, unless it is a dry run, has Codex fork it.
func (c *Carrier) make(ctx context.Context, on target.Target, thread *threadfile.Thread, opts api.NewThread, rescued *rollout.File, dryRun bool) (api.Imported, error) {
	file, discard, err := c.newStagingFile()
	if err != nil {
		return api.Imported{}, explain.Store(err)
	}
	defer discard()
	origin := driver.Origin{
		Path: file.Name(), Cwd: filepath.Clean(opts.Cwd), Name: thread.Name, Rescued: rescued,
		Model: cmp.Or(opts.Model, thread.Model), Provider: cmp.Or(opts.Provider, thread.Provider), Effort: thread.Effort,
	}
	staged, err := thread.Stage(ctx, file, origin.Cwd, strings.Join([]string{origin.Model, origin.Provider, opts.IdempotencyKey}, "\x00"))
	if err != nil {
		return api.Imported{}, sourceError(err, thread.ThreadID)
	}
	made := api.Imported{HostID: on.HostID, Name: thread.Name, Turns: staged.Turns, Repairs: repairs(staged.Notes)}
	if origin.Provider == "" {
		made.Repairs = append(made.Repairs, api.Repair{Kind: "provider", Lost: true, Message: "the thread's provider is not known, so the configured one takes its place"})
	}
	if !dryRun {
		origin.ID, origin.Size = staged.ID, staged.Size
		made.ThreadID, made.Repeated, err = c.Driver.Import(ctx, on, origin)
		on.Thread = made.ThreadID
		err = shown(ctx, on, err)
	}
	return made, err
}
