package fleet

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/nodecmd"
)

// StreamTimeout is the longest that a node lets one command run.
const StreamTimeout = 24 * time.Hour

// Call runs a method on one of our own nodes, for [ReadTimeout] unless ctx has
// a deadline. It checks no scope. The error is an *api.Error, and is
// [api.ErrUncertain] where a method that writes may have run.
func Call[Params, Reply any](ctx context.Context, s *Nodes, nodeID string, m nodecmd.Method[Params, Reply], params Params) (reply Reply, err error) {
	call, err := prepare(ctx, s, nodeID, m.Name, params, ReadTimeout)
	if err != nil {
		return reply, err
	}
	data, err := s.Link.Invoke(ctx, call)
	return conclude[Reply](m.Name, data, err)
}

// Stream is [Call] for a stream, which may run for [StreamTimeout]. input is
// read on another goroutine, and must end soon after ctx does. each gets the
// items on the caller's, and the node waits for it. Either may be nil, and an
// error of either cancels the stream and is returned as it is.
func Stream[Params, Input, Item, Reply any](ctx context.Context, s *Nodes, nodeID string, m nodecmd.Stream[Params, Input, Item, Reply],
	params Params, input iter.Seq2[Input, error], each func(Item) error,
) (reply Reply, err error) {
	call, err := prepare(ctx, s, nodeID, m.Name, params, StreamTimeout)
	if err != nil {
		return reply, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer cancel(nil)

	packets := make(chan jsonx.Raw)
	running, ended := context.WithCancel(ctx)
	pipe := nodecmd.NewPipe(func(_ context.Context, packet jsonx.Raw) error {
		select {
		case packets <- packet:
			return nil
		case <-running.Done():
			return running.Err()
		}
	})
	call.Input, call.Progress = packets, func(packet string) {
		if err := pipe.Receive(packet); err != nil {
			cancel(err)
		}
	}
	var (
		data    jsonx.Raw
		failure error
	)
	answered := make(chan struct{})
	helpers.Go(func() {
		defer close(answered)
		defer pipe.Hangup()
		defer ended()
		data, failure = s.Link.Invoke(ctx, call)
	})
	helpers.Go(func() {
		if err := feed(running, pipe, input); err != nil && running.Err() == nil {
			cancel(callersError{err})
		}
	})
	// What the node sent before its end is read even if the link has gone since.
	for item, err := range nodecmd.Read[Item](context.WithoutCancel(ctx), pipe) {
		if err == nil && each != nil {
			if err = each(item); err != nil {
				err = callersError{err}
			}
		}
		if err != nil {
			cancel(err)
			break
		}
	}
	<-answered
	cause := context.Cause(ctx)
	if own, ok := errors.AsType[callersError](cause); ok {
		return reply, own.error
	}
	if errors.Is(cause, nodecmd.ErrInvalid) || errors.Is(cause, nodecmd.ErrTooLarge) {
		failure = cause
	}
	return conclude[Reply](m.Name, data, failure)
}

// callersError comes from a stream's input or its reader, and not from the node.
type callersError struct{ error }

func feed[Input any](ctx context.Context, pipe *nodecmd.Pipe, input iter.Seq2[Input, error]) error {
	if input != nil {
		for value, err := range input {
			if err != nil {
				return err
			}
			if err := nodecmd.Write(ctx, pipe, value); err != nil {
				return errNodeRequest(err)
			}
		}
	}
	return pipe.CloseWrite(ctx)
}

func prepare[Params any](ctx context.Context, s *Nodes, nodeID, command string, params Params, timeout time.Duration) (api.Invocation, error) {
	if _, err := s.Live(nodeID, command); err != nil {
		return api.Invocation{}, err
	}
	encoded, err := nodecmd.Encode(params)
	if err != nil {
		return api.Invocation{}, errNodeRequest(err)
	}
	if deadline, limited := ctx.Deadline(); limited {
		timeout = time.Until(deadline)
	}
	return api.Invocation{NodeID: nodeID, Command: command, Params: encoded, Timeout: timeout}, nil
}

func conclude[Reply any](command string, data jsonx.Raw, err error) (reply Reply, _ error) {
	if err == nil {
		if reply, err = nodecmd.Decode[Reply](data); err == nil {
			return reply, nil
		}
	}
	if said, answered := errors.AsType[*api.NodeError](err); answered {
		if code, known := nodecmd.Reason(said.Code); known {
			return reply, Quote(api.Code(code), said.Message)
		}
	}
	broken := errors.Is(err, nodecmd.ErrInvalid) || errors.Is(err, nodecmd.ErrTooLarge)
	if !broken && !errors.As(err, new(*api.NodeError)) {
		err = fmt.Errorf("%w: %w", errLink, err)
	}
	switch {
	case nodecmd.Dangerous(command) && !errors.Is(err, api.ErrNotInvoked):
		return reply, api.ErrUncertain.Errorf("the node did not say how it went, so it may have done it; look before trying again").Because(err)
	case broken:
		return reply, errBadReply(err)
	}
	return reply, Explain(err, "")
}

// Quote is an error of one of our own nodes, whose Message is written for any
// caller. It says whose words they are, since a node is not trusted.
func Quote(code api.Code, message string) *api.Error {
	const maxMessage = 2 << 10
	passing := []*api.Error{api.ErrUnavailable, api.ErrThreadActive, api.ErrHeldElsewhere}
	return (&api.Error{Code: code, Retryable: slices.ContainsFunc(passing, func(kind *api.Error) bool { return kind.Code == code })}).Errorf("the node says: %s", textx.Clip(textx.Inert(message), maxMessage, "…"))
}
