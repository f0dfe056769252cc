package codexsup

import "context"

// TurnOf returns the turn behind an item of [Supervisor.Status], to read its
// requests, answer them or stop it. It attaches to a Chat's turn, and joins one
// that Codex's daemon runs. agent is that of the [StatusQuery].
//
// A turn that has ended since may be [ErrNotFound]. One that a Codex outside
// the daemon runs is [ErrHeldElsewhere], as only that Codex can answer it.
func TurnOf(ctx context.Context, service Service, agent string, work Work) (Turn, error) {
	if work.SessionKey != "" && !work.Joinable {
		return service.Attach(ctx, work.SessionKey, work.TurnID)
	}
	return service.Join(ctx, Ref{HostID: work.HostID, ThreadID: work.ThreadID, Agent: agent}, work.TurnID)
}
