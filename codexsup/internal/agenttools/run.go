package agenttools

import (
	"context"
	"slices"
	"sync"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/driver"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/redact"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/internal/textx"
)

// Toolbox runs the agent tools for one caller.
type Toolbox struct {
	Life   *life.Life
	Store  *records.Store
	Homes  *homes.Registry
	Driver *driver.Driver
	Reader Reader
	Caller api.Caller
}

const (
	// maxToolArguments has room for the longest message with every character escaped.
	maxToolArguments = 16 << 20
	maxToolResult    = 8 << 20
	maxToolString    = 16 << 10
	maxToolError     = 1000
)

// toolRun is a ToolRequest under way.
type toolRun struct {
	s   *Toolbox
	ctx context.Context
	req api.ToolRequest
	// raw and write are the gates that the call has come to depend on.
	raw, write bool

	mu sync.Mutex
	// homes are the Codex homes that the result must not name.
	homes []string
}

var agentTools = map[string]func(*toolRun) (any, error){
	api.ToolEndpointProbe:    decoding((*toolRun).probe),
	api.ToolSessionsList:     decoding((*toolRun).listSessions),
	api.ToolSessionRead:      decoding((*toolRun).readSession),
	api.ToolSessionSend:      decoding((*toolRun).steerSession),
	api.ToolSessionInterrupt: decoding((*toolRun).interruptSession),
	api.ToolThreads:          decoding((*toolRun).threads),
}

func decoding[In any](run func(*toolRun, In) (any, error)) func(*toolRun) (any, error) {
	return func(r *toolRun) (any, error) {
		var in In
		if len(r.req.Arguments) > 0 {
			if err := jsonx.UnmarshalClosed(r.req.Arguments, &in); err != nil {
				return nil, api.ErrInvalidArgument.Errorf("the arguments do not fit the schema of %s: %v", r.req.Name, err)
			}
		}
		return run(r, in)
	}
}

// RunTool serves the Supervisor's method of that name.
func (s *Toolbox) RunTool(ctx context.Context, req api.ToolRequest) (api.JSON, error) {
	ctx, cancel := syncx.Until(ctx, s.Life.Open)
	defer cancel()
	r := &toolRun{s: s, ctx: ctx, req: req}
	r.hide(s.Homes.Opts.CodexHome, homes.RealPath(s.Homes.Opts.CodexHome))
	result, err := r.run()
	if err != nil {
		e := *api.AsError(err)
		e.Message = r.clean(e.Message, maxToolError)
		return nil, &e
	}
	return result, nil
}

func (r *toolRun) run() (jsonx.Raw, error) {
	leave, err := r.s.Life.Enter()
	if err != nil {
		return nil, err
	}
	defer leave()
	run := agentTools[r.req.Name]
	switch err := r.allowed(); {
	case err != nil:
		return nil, err
	case run == nil:
		return nil, api.ErrNotFound.Errorf("there is no tool %.80q", r.req.Name)
	case len(r.req.Arguments) > maxToolArguments:
		return nil, api.ErrTooLarge.Errorf("the arguments are over %d MiB", maxToolArguments>>20)
	}
	result, err := run(r)
	// What was read is kept back if its gate has shut since. A write that was done is reported.
	if err == nil && !r.write {
		err = r.allowed()
	}
	if err != nil {
		return nil, err
	}
	data, err := r.encode(result)
	if len(data) > maxToolResult {
		return nil, api.ErrTooLarge.Errorf("the result is over %d MiB; ask for less", maxToolResult>>20)
	}
	return data, err
}

// allowed is every gate. It is asked before each native call.
func (r *toolRun) allowed() error {
	if err := r.permitted(); err != nil {
		return err
	}
	return r.ctx.Err()
}

func (r *toolRun) permitted() error {
	if err := r.s.Caller.Require(api.ScopeAdmin); err != nil {
		return api.AsError(err).While("only the owner may use the Codex tools")
	}
	switch settings := r.settings(); {
	case !settings.OffersTool(r.req.Name):
		return api.ErrSupervisionDisabled.Errorf("the Codex tools are switched off; the owner can set supervision.enabled to true")
	case r.raw && !settings.AllowRawTranscripts:
		return api.ErrForbidden.Errorf("reading transcripts is switched off; the owner can set supervision.allowRawTranscripts to true")
	case r.write && !settings.AllowWriteControls:
		return api.ErrForbidden.Errorf("write controls are switched off; the owner can set supervision.allowWriteControls to true")
	}
	return nil
}

// settings are those in force for this call.
func (r *toolRun) settings() api.Settings {
	settings := r.s.Homes.Current().Settings
	if in := r.req.OptIn; in != nil && settings.Supervision != api.Off {
		settings.Supervision = api.On
		settings.AllowRawTranscripts = settings.AllowRawTranscripts || in.AllowRawTranscripts
		settings.AllowWriteControls = settings.AllowWriteControls || in.AllowWriteControls
	}
	return settings
}

// calling returns the Chat that makes the call, which is zero if none does, and its agent.
func (r *toolRun) calling() (chat store.Chat, a *homes.Agent, err error) {
	if r.req.ChatKey != "" {
		if chat, err = r.s.Store.Chat(r.ctx, r.req.ChatKey); err != nil {
			return chat, nil, err
		}
	}
	a, err = r.s.Homes.Current().Agent(chat.Agent)
	return chat, a, err
}

// gated is a view of the Supervisor whose native writes also pass the call's gates.
func (r *toolRun) gated() *driver.Driver { return r.s.Driver.Gated(r.permitted) }

func (r *toolRun) hide(homes ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.homes = append(r.homes, homes...)
	// The longest goes first, since one home's path may hold another's.
	slices.SortFunc(r.homes, func(a, b string) int { return len(b) - len(a) })
}

// clean redacts before it cuts, so that no secret is cut past recognition.
func (r *toolRun) clean(text string, limit int) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return textx.Clip(redact.Text(text, r.homes...), limit, "…")
}

// encode is the one way out for a result.
func (r *toolRun) encode(result any) (jsonx.Raw, error) {
	data, err := jsonx.Marshal(result)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return jsonx.RewriteStrings(data, func(member, text string) string {
		return textx.Clip(redact.Member(member, text, r.homes...), maxToolString, "…")
	})
}
