package rollout

import (
	"errors"
	"time"
)

const (
	maxRead       = 64 << 10
	maxRecord     = 1 << 20
	maxScalar     = 256
	maxScan       = 8 << 20
	maxCompressed = 8 << 20
	maxExpanded   = 32 << 20
	maxBases      = 64
	maxDuration   = 5 * time.Second
)

// The ways in which a read fails closed. A read also ends with its context.
var (
	ErrNotFound       = errors.New("the thread's rollout does not exist; it was moved or deleted, or has no turn yet")
	ErrOutsideHome    = errors.New("the rollout is outside the Codex home; check which home is configured")
	ErrSymlink        = errors.New("the rollout is reached through a symbolic link; put the real file in the Codex home")
	ErrHardLink       = errors.New("the rollout has a second hard link; replace it with a copy")
	ErrNotRegular     = errors.New("the rollout is not a regular file")
	ErrUnreadable     = errors.New("the rollout cannot be read")
	ErrReplaced       = errors.New("the rollout was moved or replaced while it was read; try again")
	ErrChanged        = errors.New("the rollout was truncated or rewritten while it was read; try again")
	ErrWrongThread    = errors.New("the rollout does not begin with this thread's metadata")
	ErrMalformed      = errors.New("the rollout has a malformed record")
	ErrRecordTooLarge = errors.New("a rollout record that may hold settings is over 1 MiB")
	ErrScalarTooLarge = errors.New("a name in the rollout is over 256 bytes")
	ErrScanBudget     = errors.New("the rollout's last 8 MiB do not give its model and provider; run another turn and try again")
	ErrCompressedSize = errors.New("the compressed rollout is over 8 MiB; run a turn, so that Codex unpacks it")
	ErrExpandedSize   = errors.New("the compressed rollout expands to over 32 MiB; run a turn, so that Codex unpacks it")
	ErrTimeout        = errors.New("reading the rollout took too long; try again")
	ErrNoSelection    = errors.New("the rollout records no model and provider; run a turn first")
)
