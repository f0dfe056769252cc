package node

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/wire"
	"github.com/codexsup/go-sdk/nodecmd"
)

// call is one command under way.
type call struct {
	wire.InvokeRequest
	conn   *wire.Conn
	ctx    context.Context
	cancel context.CancelFunc
	input  chan string

	// sending keeps progress in the order of its numbers.
	sending sync.Mutex
	seq     int
}

func (c *connection) serve(call *call) (jsonx.Raw, error) {
	if err := c.offers(call.Command); err != nil {
		return nil, err
	}
	return handlers[call.Command](c, call)
}

// read lets only a few commands build a page at once.
func (c *connection) read(call *call, build func() (jsonx.Raw, error)) (jsonx.Raw, error) {
	select {
	case c.reads <- struct{}{}:
		defer func() { <-c.reads }()
	case <-call.ctx.Done():
		return nil, call.ctx.Err()
	}
	reply, err := build()
	if err != nil {
		return nil, err
	}
	// The settings may have led to another home in the meantime.
	return reply, c.offers(call.Command)
}

// offers holds for a Gateway that invokes what was never declared, too.
func (n *node) offers(command string) error {
	if commands, _ := n.offer(); !slices.Contains(commands, command) {
		return codexsup.ErrForbidden.Errorf("this node does not offer %.128q", command)
	}
	return nil
}

// answer puts the codecs around a command.
func answer[Params, Reply any](call *call, run func(context.Context, Params) (Reply, error)) (jsonx.Raw, error) {
	params, err := nodecmd.DecodeParams[Params]([]byte(call.ParamsJSON))
	if err != nil {
		return nil, codecError("the request", err)
	}
	reply, err := run(call.ctx, params)
	if err != nil {
		return nil, err
	}
	data, err := nodecmd.Encode(reply)
	if err != nil && nodecmd.Dangerous(call.Command) {
		return nil, codexsup.ErrUncertain.Errorf("it was done, but its reply is %v", err)
	}
	return data, codecError("the reply", err)
}

// codecError gives an error of package nodecmd its code, and leaves others alone.
func codecError(subject string, err error) error {
	switch {
	case errors.Is(err, nodecmd.ErrTooLarge):
		return codexsup.ErrTooLarge.Errorf("%s is %v", subject, err)
	case errors.Is(err, nodecmd.ErrInvalid):
		return codexsup.ErrInvalidArgument.Errorf("%s is %v", subject, err)
	}
	return err
}

// result sends an error's Message, and never its cause.
func (c *call) result(reply jsonx.Raw, err error) wire.InvokeResult {
	result := wire.InvokeResult{ID: c.ID, NodeID: c.NodeID, OK: err == nil}
	if err == nil {
		result.PayloadJSON = string(reply)
		return result
	}
	e := codexsup.AsError(err)
	result.Error = &wire.InvokeError{Code: nodecmd.Refusal(string(e.Code)), Message: e.Message}
	switch {
	case e.Is(codexsup.ErrTurnFailed):
		result.Error.Code = nodecmd.CodeTurnFailed
	case e.Is(codexsup.ErrUncertain):
		result.Error.Code = nodecmd.CodeUncertain
	}
	return result
}

// push sends one line of progress.
func (c *call) push(line []byte) error {
	for chunk := range nodecmd.Chunks(append(line, '\n')) {
		if err := c.progress(chunk); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) progress(chunk string) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.seq++
	return c.conn.Notify(c.ctx, wire.MethodInvokeProgress, wire.InvokeProgress{InvokeID: c.ID, NodeID: c.NodeID, Seq: c.seq - 1, Chunk: chunk})
}
