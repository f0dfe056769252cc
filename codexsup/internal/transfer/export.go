package transfer

import (
	"context"
	"io"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/driver"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/internal/threadfile"
	"github.com/codexsup/go-sdk/nodecmd"
	"github.com/codexsup/go-sdk/rollout"
)

// Carrier moves threads with one caller's rights.
type Carrier struct {
	Store   *records.Store
	Nodes   *fleet.Nodes
	Targets *target.Locator
	Driver  *driver.Driver
	Caller  api.Caller
	// StateDir holds each file for as long as Codex needs it.
	StateDir string
}

// Export serves the Supervisor's method of that name.
func (c *Carrier) Export(ctx context.Context, ref api.Ref, w io.Writer, opts api.ExportOptions) (api.Exported, error) {
	t, err := c.Targets.Resolve(ctx, ref)
	if err != nil {
		return api.Exported{}, err
	}
	exported, err := c.export(ctx, t, w, paced(opts.Progress))
	if err != nil {
		return api.Exported{}, api.AsError(err).While("cannot export %s", api.ShortID(t.Thread))
	}
	return exported, nil
}

func (c *Carrier) export(ctx context.Context, t target.Target, w io.Writer, progress func(api.Progress)) (api.Exported, error) {
	out := &sink{to: w, caller: c.Caller}
	if t.Home == nil {
		exported, err := fleet.Stream(ctx, c.Nodes, t.NodeID, nodecmd.Export, nodecmd.ThreadParams{ThreadID: t.Thread}, nil, func(piece nodecmd.Piece) error {
			relay(piece, api.StageReading, progress)
			_, err := out.Write(piece.Data)
			return err
		})
		return api.Exported{ThreadID: t.Thread, Name: tamed(exported.Name), Turns: exported.Turns, Bytes: out.size, Repairs: tamedRepairs(exported.Repairs)}, err
	}
	thread, file, err := locate(ctx, t, t.Home.ReadUnarchived)
	if err != nil {
		return api.Exported{}, explain.Native(err, t.Thread)
	}
	written, err := threadfile.Export(ctx, out, file, thread.Name, func(done, total int64) {
		progress(api.Progress{Stage: api.StageReading, Done: done, Total: total})
	})
	if err != nil {
		return api.Exported{}, sourceError(err, t.Thread)
	}
	return api.Exported{ThreadID: t.Thread, Name: written.Name, Turns: written.Turns, Bytes: out.size, Repairs: repairs(written.Notes)}, nil
}

// locate asks Codex where a thread's rollout is. If Codex cannot say, the file still has its home.
func locate(ctx context.Context, t target.Target, read func(context.Context, *appserver.Conn, string) (appserver.Thread, error)) (appserver.Thread, rollout.File, error) {
	lease, err := t.Home.Read(ctx)
	if err != nil {
		return appserver.Thread{}, rollout.File{}, err
	}
	defer lease.Release()
	dir := t.Home.Files(lease.Conn)
	if dir == "" {
		return appserver.Thread{}, rollout.File{}, explain.NoFiles()
	}
	thread, err := read(ctx, lease.Conn, t.Thread)
	return thread, rollout.File{Home: dir, Path: thread.Path, ThreadID: t.Thread}, err
}

// sink passes an export on while its caller may have it, and bounds what a node sends.
type sink struct {
	to     io.Writer
	caller api.Caller
	size   int64
}

func (s *sink) Write(p []byte) (int, error) {
	if err := s.caller.Require(api.ScopeWrite); err != nil || len(p) == 0 {
		return 0, err
	}
	if s.size += int64(len(p)); s.size > threadfile.MaxSize {
		return 0, api.ErrTooLarge.Errorf("the file is over %d GiB; rescue the thread, which shrinks it, and take the result", threadfile.MaxSize>>30)
	}
	n, err := s.to.Write(p)
	if err != nil {
		return n, api.ErrUnavailable.Errorf("the file cannot be written; check the space where it goes").Because(err)
	}
	return n, nil
}
