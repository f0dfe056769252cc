package node

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/nodecmd"
)

func init() {
	handleNamed(nodecmd.Resume, (*node).resume)
	handlers[nodecmd.StreamTurn] = func(c *connection, call *call) (jsonx.Raw, error) {
		return answer(call, func(_ context.Context, p nodecmd.TurnParams) (nodecmd.TurnEnd, error) { return c.streamTurn(call, p) })
	}
}

// runner is the command that has a thread.
type runner struct {
	ctx  context.Context
	gone chan struct{}
}

// claim lets one turn at a time onto a thread, by either command. It waits for
// a turn that is being stopped, which its Gateway takes to be over already.
func (n *node) claim(ctx context.Context, thread string) (ref codexsup.Ref, release func(), err error) {
	thread = strings.ToLower(thread)
	if ref, err = exactly(thread); err != nil {
		return ref, nil, err
	}
	for own := (runner{ctx, make(chan struct{})}); ; {
		value, taken := n.running.LoadOrStore(thread, own)
		if !taken {
			return ref, func() {
				n.running.Delete(thread)
				close(own.gone)
			}, nil
		}
		other := value.(runner)
		if other.ctx.Err() == nil {
			return ref, nil, codexsup.ErrThreadActive.Errorf("thread %s is running a turn; wait for it to end", thread)
		}
		select {
		case <-other.gone:
		case <-ctx.Done():
			return ref, nil, ctx.Err()
		}
	}
}

func (n *node) resume(ctx context.Context, p nodecmd.ResumeParams) (nodecmd.Resumed, error) {
	if err := n.checkHome(p.SourceHomeID); err != nil {
		return nodecmd.Resumed{}, err
	}
	ref, release, err := n.claim(ctx, p.SessionID)
	if err != nil {
		return nodecmd.Resumed{}, err
	}
	defer release()
	ctx, cancel := context.WithTimeout(ctx, p.Timeout())
	defer cancel()
	n.opts.Logger.Info("the Gateway runs a turn", "thread", ref.ThreadID)
	text, err := n.parts.Driver.ExecResume(ctx, ref, p.Prompt)
	return nodecmd.Resumed{OK: true, SessionID: p.SessionID, Text: text}, err
}

func (n *node) streamTurn(call *call, p nodecmd.TurnParams) (nodecmd.TurnEnd, error) {
	end := nodecmd.TurnEnd{ThreadID: p.ThreadID}
	if err := n.checkHome(p.SourceHomeID); err != nil {
		return end, err
	}
	ref, release, err := n.claim(call.ctx, p.ThreadID)
	if err != nil {
		return end, err
	}
	defer release()
	n.opts.Logger.Info("the Gateway runs a turn", "thread", ref.ThreadID)
	turn, err := n.sup.Relay(call.ctx, ref, codexsup.Input{Text: p.Prompt, Interactive: true})
	if err != nil {
		return end, err
	}

	// The turn is followed to its end even when the call has ended first.
	ctx, ended := context.WithCancel(context.WithoutCancel(call.ctx))
	var obeying sync.WaitGroup
	defer obeying.Wait()
	defer ended()
	obeying.Go(func() { n.obey(ctx, call, turn) })
	for event, err := range turn.Events(ctx) {
		switch {
		case err != nil:
		case event.Type != codexsup.EventDone:
			if line, err := jsonx.Marshal(event); err != nil || call.push(line) != nil {
				call.cancel()
			}
		case event.Error == nil:
			end.Status = string(event.Status)
			return end, nil
		case !errors.Is(event.Error, codexsup.ErrUncertain):
			end.Status, end.Failure = string(codexsup.Failed), event.Error.Message
			return end, nil
		}
	}
	return end, codexsup.ErrUncertain.Errorf("it is not known how the turn ended; read the thread's transcript")
}

// obey passes the Gateway's input to a turn, and interrupts it when the call ends.
func (n *node) obey(ctx context.Context, call *call, turn codexsup.Turn) {
	for over := call.ctx.Done(); ; {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-over:
			over, err = nil, turn.Interrupt(ctx)
		case input := <-call.input:
			err = apply(ctx, turn, input)
		}
		if err != nil {
			n.opts.Logger.Warn("a turn did not take the Gateway's input", "error", err)
		}
	}
}

func apply(ctx context.Context, turn codexsup.Turn, input string) error {
	in, err := nodecmd.Decode[nodecmd.TurnInput]([]byte(input))
	if err != nil {
		return err
	}
	if in.Interrupt {
		return turn.Interrupt(ctx)
	}
	var answer codexsup.Answer
	if err := jsonx.Unmarshal(in.Answer, &answer); err != nil {
		return err
	}
	return turn.Answer(ctx, in.RequestID, answer)
}
