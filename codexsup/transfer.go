package codexsup

import (
	"context"
	"io"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/transfer"
)

// Carrier is the part of a [Service] that moves, mends and tidies threads.
type Carrier interface {
	Export(ctx context.Context, ref Ref, file io.Writer, opts ExportOptions) (Exported, error)
	Import(ctx context.Context, file io.Reader, opts ImportOptions) (Imported, error)
	Copy(ctx context.Context, ref Ref, opts CopyOptions) (Imported, error)
	Rescue(ctx context.Context, ref Ref, opts RescueOptions) (Imported, error)
	Rename(ctx context.Context, ref Ref, name string) error
	Unarchive(ctx context.Context, ref Ref) error
}

type (
	// Mode is how a Chat carries its source on.
	Mode = api.Mode
	// ExportOptions adjust [Supervisor.Export].
	ExportOptions = api.ExportOptions
	// Exported describes the file that an export wrote.
	Exported = api.Exported
	// NewThread says how an import, copy or rescue is to make its thread.
	NewThread = api.NewThread
	// ImportOptions say where [Supervisor.Import] puts a thread.
	ImportOptions = api.ImportOptions
	// CopyOptions say where [Supervisor.Copy] puts a thread.
	CopyOptions = api.CopyOptions
	// RescueOptions adjust [Supervisor.Rescue].
	RescueOptions = api.RescueOptions
	// Imported is the thread that an import, copy or rescue made.
	Imported = api.Imported
	// Repair is one way in which a file or a new thread differs from its source.
	Repair = api.Repair
	// Progress tells how far a long transfer has come.
	Progress = api.Progress
	// Stage is one part of a transfer.
	Stage = api.Stage
)

// The modes of [ContinueOptions], beside the branch.
const (
	// ContinueFull runs on a fork that has all that the model saw in the source.
	ContinueFull = api.ContinueFull
	// ContinueInPlace runs on the source itself, and needs [ScopeAdmin].
	ContinueInPlace = api.ContinueInPlace
)

// These steps have a thread as their Target.
const (
	StepRescue       = api.StepRescue
	StepContinueFull = api.StepContinueFull
)

// The stages of a transfer, in order.
const (
	StageReading = api.StageReading
	StageSending = api.StageSending
	StageMaking  = api.StageMaking
)

// Export writes a thread as one self-contained file: its turns, all that the
// model sees, its name and its model. Its sandbox, approval policy, goal, queue
// and tools stay behind, as do the threads that it spawned.
//
// It only reads, so it works while another process runs the thread. After an
// error, discard what was written.
func (s *Supervisor) Export(ctx context.Context, ref Ref, file io.Writer, opts ExportOptions) (Exported, error) {
	return s.carrier().Export(ctx, ref, file, opts)
}

// Import has Codex make a new thread from an exported file, which need not be
// trusted. It overwrites nothing, and makes nothing if the folder or the
// thread's provider is missing. On a node it needs [ScopeAdmin].
//
// It is safe to repeat after any error or crash: see [NewThread].IdempotencyKey.
func (s *Supervisor) Import(ctx context.Context, file io.Reader, opts ImportOptions) (Imported, error) {
	return s.carrier().Import(ctx, file, opts)
}

// Copy is [Supervisor.Export] and then [Supervisor.Import], between any two hosts.
func (s *Supervisor) Copy(ctx context.Context, ref Ref, opts CopyOptions) (Imported, error) {
	return s.carrier().Copy(ctx, ref, opts)
}

// Rescue makes a working thread from one that is damaged, too large to load or
// rejected by its provider, and lists each repair and each loss. It leaves the
// original as it is, and is as safe to repeat as [Supervisor.Import].
func (s *Supervisor) Rescue(ctx context.Context, ref Ref, opts RescueOptions) (Imported, error) {
	return s.carrier().Rescue(ctx, ref, opts)
}

// Rename gives a thread the name that Codex and the catalog show, also while
// another process has it open. On a node it needs [ScopeAdmin].
func (s *Supervisor) Rename(ctx context.Context, ref Ref, name string) error {
	return s.carrier().Rename(ctx, ref, name)
}

// Unarchive brings a thread back to the catalog, with the threads that it spawned. On a node it needs [ScopeAdmin].
func (s *Supervisor) Unarchive(ctx context.Context, ref Ref) error {
	return s.carrier().Unarchive(ctx, ref)
}

func (s *Supervisor) carrier() *transfer.Carrier {
	return &transfer.Carrier{Store: s.store, Nodes: s.nodes, Targets: s.targets(), Driver: s.driver(), Caller: s.caller, StateDir: s.opts.StateDir}
}

// transferState is what every view of one Supervisor shares for transfer.
type transferState struct{}

func (*transferState) open(*parts) {}

func (*transferState) close() {}
