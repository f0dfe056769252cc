package openclawtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/wire"
)

// Gateway is a running `openclaw gateway run`.
type Gateway struct {
	*Process
	URL, Token string
}

// StartGateway starts a Gateway on a Codex home, and returns once it lets an
// operator in. It allows nodes the resume command.
func (o *OpenClaw) StartGateway(ctx context.Context, codexHome string) (*Gateway, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := listener.Addr().(*net.TCPAddr)
	if err := errors.Join(listener.Close(), o.configure(address.Port)); err != nil {
		return nil, err
	}
	g := &Gateway{URL: "ws://" + address.String(), Token: o.token}
	if g.Process, err = o.start(o.command(codexHome, "gateway", "run")); err != nil {
		return nil, err
	}
	for {
		operator, err := g.Dial(ctx)
		if err == nil {
			return g, operator.Close()
		}
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-g.Done():
		case <-ctx.Done():
		}
		return nil, errors.Join(fmt.Errorf("OpenClaw's Gateway did not start: %w\n%s", err, g.Output()), g.Stop())
	}
}

// Operator is an admin's connection that speaks only OpenClaw's own methods.
type Operator struct {
	*wire.Conn
	// runs maps a run's id to the channel for its last event.
	runs sync.Map
}

// Dial connects an Operator.
func (g *Gateway) Dial(ctx context.Context) (*Operator, error) { return Dial(ctx, g.URL, g.Token) }

// Dial connects an Operator to any Gateway on loopback.
func Dial(ctx context.Context, url, token string) (*Operator, error) {
	o := new(Operator)
	var err error
	if o.Conn, err = wire.Dial(ctx, wire.DialOptions{URL: url, Token: token, Scopes: []string{"operator.admin"}, OnEvent: o.hear}); err != nil {
		return nil, err
	}
	return o, nil
}

type chatEvent struct {
	RunID   string `json:"runId"`
	State   string `json:"state"`
	Error   string `json:"errorMessage"`
	Message struct {
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
	} `json:"message"`
}

func (o *Operator) hear(_ *wire.Conn, name string, payload jsonx.Raw) {
	var event chatEvent
	if name != "chat" || jsonx.Unmarshal(payload, &event) != nil || event.State == "delta" || event.State == "status" {
		return
	}
	if end, waiting := o.runs.LoadAndDelete(event.RunID); waiting {
		end.(chan chatEvent) <- event
	}
}

// Turn sends a message to a Chat and returns the text of its final event.
func (o *Operator) Turn(ctx context.Context, sessionKey, message string) (text string, err error) {
	id, end := rand.Text(), make(chan chatEvent, 1)
	o.runs.Store(id, end)
	defer o.runs.Delete(id)
	if err := o.Call(ctx, "chat.send", map[string]string{"sessionKey": sessionKey, "message": message, "idempotencyKey": id}, nil); err != nil {
		return "", err
	}
	select {
	case event := <-end:
		if event.State != "final" {
			return "", fmt.Errorf("the turn ended as %s: %s", event.State, event.Error)
		}
		for _, part := range event.Message.Content {
			text += part.Text
		}
		return text, nil
	case <-o.Done():
		return "", o.Err()
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
