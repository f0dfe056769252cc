package gateway

import (
	"context"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/wire"
)

// methods is all that an operator can call, over either transport. Each file
// adds its own, with reading, writing or streaming.
var methods = map[string]func(ctx context.Context, c *call, params jsonx.Raw) (any, error){}

// events is all that an operator can be sent, with what a Client does on each.
var events = map[string]func(*Client, jsonx.Raw){wire.EventTick: nil}

// event adds an event. hear, if set, must not block.
func event(name string, hear func(*Client, jsonx.Raw)) string {
	events[name] = hear
	return name
}

var (
	operatorFeatures = sync.OnceValue(func() wire.Features {
		return wire.Features{Methods: append(slices.Sorted(maps.Keys(methods)), wire.MethodCancel), Events: slices.Sorted(maps.Keys(events))}
	})
	nodeFeatures = wire.Features{
		Methods: []string{wire.MethodInvokeResult, wire.MethodInvokeProgress, wire.MethodNodeEvent},
		Events:  []string{wire.EventTick, wire.EventInvokeRequest, wire.EventInvokeInput, wire.EventInvokeCancel, wire.EventNodePairResolved},
	}
)

// session is who calls, and how.
type session struct {
	server *server
	token  *credential
	from   string
	// sup has only the caller's rights.
	sup *codexsup.Supervisor
	// socket is nil over plain HTTP.
	socket      *peer
	historyMark atomic.Pointer[historyMark]
	// partialLists counts the calls of promptHosts whose lists have not ended.
	partialLists atomic.Int32
}

// call is one request.
type call struct {
	*session
	// after, if a method sets it, runs once the reply is on its way.
	after func()
}

// method ties a name to its types, for the table and for the Client.
type method[P, R any] struct {
	name  string
	serve func(ctx context.Context, c *call, params P) (R, error)
	// needs is only for what is the Gateway's own. The Supervisor checks the rest.
	needs []codexsup.Scope
	// lenient ignores unknown params, for OpenClaw's methods that have many
	// which mean nothing here.
	lenient bool
	// writes means that a call whose reply is lost may have changed something.
	writes bool
	// bulky lifts maxParams, for a method that carries a message.
	bulky bool
}

// maxParams is above the largest list query. It keeps a frame that is full of
// tiny elements from being decoded into many times its size.
const maxParams = 1 << 20

// reading adds a method that changes nothing.
func reading[P, R any](name string, serve func(context.Context, *call, P) (R, error), needs ...codexsup.Scope) *method[P, R] {
	if methods[name] != nil {
		panic("gateway: two methods are named " + name)
	}
	m := &method[P, R]{name: name, serve: serve, needs: needs}
	methods[name] = m.run
	return m
}

// writing adds a method that may change something.
func writing[P, R any](name string, serve func(context.Context, *call, P) (R, error), needs ...codexsup.Scope) *method[P, R] {
	m := reading(name, serve, needs...)
	m.writes = true
	return m
}

func (m *method[P, R]) leniently() *method[P, R] {
	m.lenient = true
	return m
}

func (m *method[P, R]) withMessage() *method[P, R] {
	m.bulky = true
	return m
}

func (m *method[P, R]) run(ctx context.Context, c *call, params jsonx.Raw) (any, error) {
	began := time.Now()
	result, err := m.decodeAndServe(ctx, c, params)
	c.audit(ctx, m.name, m.writes, params, began, err)
	return result, err
}

func (m *method[P, R]) decodeAndServe(ctx context.Context, c *call, encoded jsonx.Raw) (any, error) {
	for _, scope := range m.needs {
		if err := c.sup.Caller().Require(scope); err != nil {
			return nil, err
		}
	}
	if len(encoded) > maxParams && !m.bulky {
		return nil, codexsup.ErrTooLarge.Errorf("the params of %s are at most %d MiB", m.name, maxParams>>20)
	}
	decode := jsonx.UnmarshalClosed
	if m.lenient {
		decode = jsonx.Unmarshal
	}
	var params P
	if len(encoded) > 0 {
		if err := decode(encoded, &params); err != nil {
			return nil, errParams(err)
		}
	}
	result, err := m.serve(ctx, c, params)
	return &result, err
}

// dispatch runs a method on the caller's goroutine.
func (c *call) dispatch(ctx context.Context, name string, params jsonx.Raw) (result any, refusal *wire.Error) {
	serve := methods[name]
	if serve == nil {
		if slices.Contains(nodeFeatures.Methods, name) {
			return nil, errRole(wire.RoleOperator)
		}
		return nil, errNoMethod(name)
	}
	log := c.server.opts.Logger
	// As net/http does, for the goroutines of a WebSocket that it does not own.
	defer func() {
		if fault := recover(); fault != nil {
			log.Error("a method panicked", "method", name, "panic", fault, "stack", string(debug.Stack()))
			result, refusal = nil, failure(codexsup.ErrUncertain.Errorf("the Gateway failed in mid-call; its log says why"))
		}
	}()
	result, err := serve(ctx, c, params)
	if err != nil {
		log.Debug("a call failed", "method", name, "error", err)
		return nil, failure(err)
	}
	return result, nil
}

func (c *call) replied() {
	if c.after != nil {
		c.after()
	}
}

type none struct{}

type done struct {
	OK bool `json:"ok"`
}

func finished(err error) (done, error) { return done{err == nil}, err }
