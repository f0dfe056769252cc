package codexsup

import (
	"context"
	"slices"
	"sync"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/redact"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/internal/textx"
)

const (
	// maxToolArguments has room for the longest message with every character escaped.
	maxToolArguments = 16 << 20
	maxToolResult    = 8 << 20
	maxToolString    = 16 << 10
	maxToolError     = 1000
)

// ToolRequest is one use of an agent tool.
type ToolRequest struct {
	Name      string `json:"name"`
	Arguments JSON   `json:"arguments,omitzero"`
	// ChatKey is the Chat whose turn makes the call, if one does.
	ChatKey string `json:"-"`
	// OptIn is for a server that the owner has started for the sake of these
	// tools. It counts for this call alone.
	OptIn *ToolOptIn `json:"optIn,omitzero"`
}

// ToolOptIn stands in for [Settings.Supervision] where that is unset, and may
// open the two gates. It never overrides [Off].
type ToolOptIn struct {
	AllowRawTranscripts bool `json:"allowRawTranscripts,omitzero"`
	AllowWriteControls  bool `json:"allowWriteControls,omitzero"`
}

// OffersTool reports whether a Chat has the named agent tool. Sharing the
// user's Codex home with ordinary Chats is an opt-in to [ToolThreads] alone.
func (s Settings) OffersTool(name string) bool {
	return s.Supervision == On || s.Supervision == Unset && name == ToolThreads && s.AppServer.HomeScope == UserHome
}

// toolRun is a ToolRequest under way.
type toolRun struct {
	s   *Supervisor
	ctx context.Context
	req ToolRequest
	// raw and write are the gates that the call has come to depend on.
	raw, write bool

	mu sync.Mutex
	// homes are the Codex homes that the result must not name.
	homes []string
}

var agentTools = map[string]func(*toolRun) (any, error){
	ToolEndpointProbe:    decoding((*toolRun).probe),
	ToolSessionsList:     decoding((*toolRun).listSessions),
	ToolSessionRead:      decoding((*toolRun).readSession),
	ToolSessionSend:      decoding((*toolRun).steerSession),
	ToolSessionInterrupt: decoding((*toolRun).interruptSession),
	ToolThreads:          decoding((*toolRun).threads),
}

func decoding[In any](run func(*toolRun, In) (any, error)) func(*toolRun) (any, error) {
	return func(r *toolRun) (any, error) {
		var in In
		if len(r.req.Arguments) > 0 {
			if err := jsonx.UnmarshalClosed(r.req.Arguments, &in); err != nil {
				return nil, ErrInvalidArgument.Errorf("the arguments do not fit the schema of %s: %v", r.req.Name, err)
			}
		}
		return run(r, in)
	}
}

// RunTool runs one of the agent tools, which package tools describes and
// serves, and returns a JSON object. It needs [ScopeAdmin]. The result and the
// error's Message are bounded and redacted, and fit for a model to read.
func (s *Supervisor) RunTool(ctx context.Context, req ToolRequest) (JSON, error) {
	ctx, cancel := syncx.Until(ctx, s.open)
	defer cancel()
	r := &toolRun{s: s, ctx: ctx, req: req}
	r.hide(s.opts.CodexHome, realPath(s.opts.CodexHome))
	result, err := r.run()
	if err != nil {
		e := *AsError(err)
		e.Message = r.clean(e.Message, maxToolError)
		return nil, &e
	}
	return result, nil
}

func (r *toolRun) run() (jsonx.Raw, error) {
	leave, err := r.s.enter()
	if err != nil {
		return nil, err
	}
	defer leave()
	run := agentTools[r.req.Name]
	switch err := r.allowed(); {
	case err != nil:
		return nil, err
	case run == nil:
		return nil, ErrNotFound.Errorf("there is no tool %.80q", r.req.Name)
	case len(r.req.Arguments) > maxToolArguments:
		return nil, ErrTooLarge.Errorf("the arguments are over %d MiB", maxToolArguments>>20)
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
		return nil, ErrTooLarge.Errorf("the result is over %d MiB; ask for less", maxToolResult>>20)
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
	if err := r.s.caller.Require(ScopeAdmin); err != nil {
		return AsError(err).with("only the owner may use the Codex tools")
	}
	switch settings := r.settings(); {
	case !settings.OffersTool(r.req.Name):
		return ErrSupervisionDisabled.Errorf("the Codex tools are switched off; the owner can set supervision.enabled to true")
	case r.raw && !settings.AllowRawTranscripts:
		return ErrForbidden.Errorf("reading transcripts is switched off; the owner can set supervision.allowRawTranscripts to true")
	case r.write && !settings.AllowWriteControls:
		return ErrForbidden.Errorf("write controls are switched off; the owner can set supervision.allowWriteControls to true")
	}
	return nil
}

// settings are those in force for this call.
func (r *toolRun) settings() Settings {
	settings := r.s.Settings()
	if in := r.req.OptIn; in != nil && settings.Supervision != Off {
		settings.Supervision = On
		settings.AllowRawTranscripts = settings.AllowRawTranscripts || in.AllowRawTranscripts
		settings.AllowWriteControls = settings.AllowWriteControls || in.AllowWriteControls
	}
	return settings
}

// calling returns the Chat that makes the call, which is zero if none does, and its agent.
func (r *toolRun) calling() (chat store.Chat, a *agent, err error) {
	if r.req.ChatKey != "" {
		if chat, err = r.s.readChat(r.ctx, r.req.ChatKey); err != nil {
			return chat, nil, err
		}
	}
	a, err = r.s.setup.Load().agent(chat.Agent)
	return chat, a, err
}

// gated is a view of the Supervisor whose native writes also pass the call's gates.
func (r *toolRun) gated() *Supervisor {
	return &Supervisor{core: r.s.core, caller: r.s.caller, gate: r.permitted}
}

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
