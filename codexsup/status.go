package codexsup

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/status"
)

// Overseer is the part of a [Service] that can tell what runs and waits, and joins it.
type Overseer interface {
	Status(ctx context.Context, q StatusQuery) (Overview, error)
	WatchStatus(ctx context.Context, q StatusQuery) iter.Seq2[Overview, error]
	Join(ctx context.Context, ref Ref, turnID string) (JoinedTurn, error)
}

type (
	// StatusQuery selects the hosts of an [Overview]. The zero value is all of them.
	StatusQuery = api.StatusQuery
	// Overview is everything that waits, works, or has ended within the last hour.
	Overview = api.Overview
	// HostFailure says why a host's threads are missing from an [Overview].
	HostFailure = api.HostFailure
	// Work is how the latest turn of a thread or Chat stands.
	Work = api.Work
	// WorkState is the state of a [Work].
	WorkState = api.WorkState
	// JoinedTurn is a turn that another client runs in Codex's daemon.
	JoinedTurn = api.JoinedTurn
)

// The states of a [Work], the most pressing first.
const (
	WorkWaiting  = api.WorkWaiting
	WorkWorking  = api.WorkWorking
	WorkFailed   = api.WorkFailed
	WorkFinished = api.WorkFinished
	WorkUnknown  = api.WorkUnknown
)

// Status tells which threads and Chats wait for a person, work, or have ended
// within the last hour, on every host. A host that fails, and a node that takes
// over ten seconds, is among the Errors.
//
// It only looks. Where Codex's daemon already listens it reads from that, and
// never starts it, subscribes to a thread or keeps one loaded. Without the
// daemon, a command that may be waiting for approval is [WorkUnknown].
func (s *Supervisor) Status(ctx context.Context, q StatusQuery) (Overview, error) {
	return s.overseer().Status(ctx, q)
}

// WatchStatus gives the [Supervisor.Status] at once, and again whenever it
// changes, with the steps in between as Changed. It ends without an error when
// ctx does. A slow reader holds up nobody.
func (s *Supervisor) WatchStatus(ctx context.Context, q StatusQuery) iter.Seq2[Overview, error] {
	return s.overseer().WatchStatus(ctx, q)
}

// Join gives a turn that another client runs in Codex's daemon, here or on a
// node: the one with that id, or for "" the one that runs now. It needs
// [ScopeAdmin]. With no turn running it is [ErrNotFound], and for a thread that
// is open outside the daemon [ErrHeldElsewhere]. The threads that the turn has
// spawned count as part of it.
//
// It never loads a thread. The Turn holds nothing open: each of its methods
// joins and leaves, and leaving declines nothing. An answer closes the other
// client's prompt, and one that is seen to come second is [ErrNotFound].
func (s *Supervisor) Join(ctx context.Context, ref Ref, turnID string) (JoinedTurn, error) {
	return s.driver().Join(ctx, ref, turnID, s.browser().FollowSince)
}

func (s *Supervisor) overseer() *status.Service {
	return &status.Service{
		Life: s.life, Store: s.store, Homes: s.homes, Nodes: s.nodes, Targets: s.targets(),
		Board: &s.status.board, Describe: s.driver().Describe,
	}
}

// statusState is what every view of one Supervisor shares for status.
type statusState struct{ board status.Board }

func (*statusState) open(*parts) {}

func (*statusState) close() {}
