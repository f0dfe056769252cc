package fleet

import (
	"context"
	"errors"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/syncx"
)

// errLink marks the failure of a call that the node did not answer.
var errLink = errors.New("the node's link failed")

// Lost reports whether a [Call] or a [Stream] failed for want of a link, as
// opposed to by the node's own answer.
func Lost(err error) bool { return errors.Is(err, errLink) }

// AwaitReturn waits until a node that was [Lost] can take a command again. It
// fails if the node is revoked, or comes back without the command.
func (s *Nodes) AwaitReturn(ctx context.Context, nodeID, command string) error {
	// A link that fails every call must not be tried in a tight loop.
	const rest = 50 * time.Millisecond
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	notices := s.Link.Notices(ctx)
	if err := syncx.Sleep(ctx, rest); err != nil {
		return api.AsError(err)
	}
	_, err := s.Live(nodeID, command)
	if !Lost(err) {
		return err
	}
	for range notices {
		if _, err = s.Live(nodeID, command); !Lost(err) {
			return err
		}
	}
	// A Gateway that closes before its Supervisor has not lost the node for good.
	<-ctx.Done()
	return api.AsError(ctx.Err())
}
