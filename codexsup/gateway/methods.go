package gateway

import (
	"context"
	"maps"
	"runtime/debug"
	"slices"
	"time"

	"github.com/creachadair/jrpc2"
	"github.com/creachadair/jrpc2/handler"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/wire"
)

// methods is all that an operator can call, over either transport.
var methods = table(
	health,
	catalogList, catalogRead, catalogContinue, catalogArchive,
	chatSend, chatHistory, chatAbort,
	sessionsList, sessionsPatch, sessionsReset, sessionsDelete,
	nodeList, nodeDescribe, nodeInvoke,
	pairList(deviceStep), pairApprove(deviceStep), pairReject(deviceStep), pairRemove(deviceStep),
	pairList(nodeStep), pairApprove(nodeStep), pairReject(nodeStep), pairRemove(nodeStep),

	listMethod, watchMethod, transcriptMethod, followMethod, continueMethod, archiveMethod, diagnoseMethod,
	chatsMethod, historyMethod, forkMethod, releaseMethod, abandonMethod, newChatMethod, patchMethod, resetMethod, deleteMethod,
	sendMethod, askMethod, attachMethod, waitMethod, requestsMethod, answerMethod, interruptMethod,
	nextMethod, closeMethod, toolMethod,
	listNodesMethod, approveNodeMethod, revokeNodeMethod, nodeTokenMethod,
)

var (
	operatorFeatures = wire.Features{
		Methods: append(slices.Sorted(maps.Keys(methods)), wire.MethodCancel),
		Events: []string{
			wire.EventTick, eventChat, eventCatalogHost, eventHost, eventStarting,
			deviceStep + ".requested", deviceStep + ".resolved", nodeStep + ".requested", nodeStep + ".resolved",
		},
	}
	nodeFeatures = wire.Features{
		Methods: []string{wire.MethodInvokeResult, wire.MethodInvokeProgress, wire.MethodNodeEvent},
		Events:  []string{wire.EventTick, wire.EventInvokeRequest, wire.EventInvokeInput, wire.EventInvokeCancel, wire.EventNodePairResolved},
	}
)

// session is who calls, and how.
type session struct {
	server *server
	token  *credential
	// sup has only the caller's rights.
	sup *codexsup.Supervisor
	// socket is nil over plain HTTP.
	socket *peer
}

// call is one request.
type call struct {
	*session
	// after, if a method sets it, runs once the reply is on its way.
	after func()
}

type callKey struct{}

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

func reading[P, R any](name string, serve func(context.Context, *call, P) (R, error), needs ...codexsup.Scope) method[P, R] {
	return method[P, R]{name: name, serve: serve, needs: needs}
}

func writing[P, R any](name string, serve func(context.Context, *call, P) (R, error), needs ...codexsup.Scope) method[P, R] {
	return method[P, R]{name: name, serve: serve, needs: needs, writes: true}
}

func (m method[P, R]) leniently() method[P, R] {
	m.lenient = true
	return m
}

func (m method[P, R]) withMessage() method[P, R] {
	m.bulky = true
	return m
}

func (m method[P, R]) entry() (string, jrpc2.Handler) {
	decode := jsonx.UnmarshalClosed
	if m.lenient {
		decode = jsonx.Unmarshal
	}
	return m.name, func(ctx context.Context, request *jrpc2.Request) (any, error) {
		c := ctx.Value(callKey{}).(*call)
		for _, scope := range m.needs {
			if err := c.sup.Caller().Require(scope); err != nil {
				return nil, err
			}
		}
		var params P
		if text := request.ParamString(); len(text) > maxParams && !m.bulky {
			return nil, codexsup.ErrTooLarge.Errorf("the params of %s are at most %d MiB", m.name, maxParams>>20)
		} else if text != "" {
			if err := decode([]byte(text), &params); err != nil {
				return nil, errParams(err)
			}
		}
		result, err := m.serve(ctx, c, params)
		return &result, err
	}
}

func table(entries ...interface {
	entry() (string, jrpc2.Handler)
}) handler.Map {
	all := handler.Map{}
	for _, m := range entries {
		name, serve := m.entry()
		all[name] = serve
	}
	return all
}

// dispatch runs a method on the caller's goroutine. A jrpc2 server would
// encode each request and reply twice more.
func (c *call) dispatch(ctx context.Context, name string, params jsonx.Raw) (result any, refusal *wire.Error) {
	serve := methods.Assign(ctx, name)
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
	request := jrpc2.ParsedRequest{Method: name, Params: []byte(params)}
	result, err := serve(context.WithValue(ctx, callKey{}, c), request.ToRequest())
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

type healthResult struct {
	done
	Time int64 `json:"ts"`
}

var health = reading("health", func(context.Context, *call, none) (healthResult, error) {
	return healthResult{done{true}, time.Now().UnixMilli()}, nil
}, codexsup.ScopeRead).leniently()
