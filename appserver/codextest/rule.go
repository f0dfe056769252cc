package codextest

import (
	"slices"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Fault is what a [Proxy] does to one call.
type Fault int

// A fault on the request keeps the call from Codex. With a fault on the reply,
// Codex does the work and the client never hears of it.
const (
	Pass              Fault = iota // no fault
	DropRequest                    // stay silent
	DropReply                      // stay silent
	CutBeforeRequest               // end the connection; Codex exits in good order
	CutBeforeReply                 // end the connection; Codex exits in good order
	KillBeforeRequest              // kill Codex
	KillBeforeReply                // kill Codex
	Overload                       // answer -32001 in Codex's place
	Refuse                         // answer -32600 in Codex's place, with the rule's Message
)

func (f Fault) String() string {
	return [...]string{
		"Pass", "DropRequest", "DropReply", "CutBeforeRequest", "CutBeforeReply",
		"KillBeforeRequest", "KillBeforeReply", "Overload", "Refuse",
	}[f]
}

// Always, as a rule's Times, never wears out.
const Always = -1

// Rule picks calls and says what happens to them. Its callbacks may block, which
// holds up that one call while other traffic passes, except that nothing
// follows a reply that is to be cut or killed.
type Rule struct {
	Method string
	Match  func(Call) bool // narrows the method's calls; it must not use the Proxy
	Nth    int             // the first call to act on, counted from when the rule is added; default 1
	Times  int             // how many calls in a row; default 1

	Fault       Fault
	Message     string                           // for Refuse
	Before      func(Call)                       // runs before the request is passed on or faulted
	BeforeReply func(Call)                       // runs once Codex has answered
	Rewrite     func(result jsonx.Raw) jsonx.Raw // replaces a successful result
}

// Call is one request that a client sent through a [Proxy].
type Call struct {
	Conn     int // the physical connection, from 1
	Method   string
	Params   jsonx.Raw
	ThreadID string // from Params, if it has one
	Fault    Fault
	Result   jsonx.Raw // Codex's own result, once it has come, whatever the client got
}

type armedRule struct {
	Rule
	seen  int
	fired chan struct{}
}

// Add arms a rule. The channel is closed when the rule first picks a call.
// Where several rules pick one call, the earliest acts.
func (p *Proxy) Add(rule Rule) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	armed := &armedRule{Rule: rule, fired: make(chan struct{})}
	p.rules = append(p.rules, armed)
	return armed.fired
}

// Clear removes every rule.
func (p *Proxy) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = nil
}

// Calls returns the requests so far, oldest first: those of the given methods,
// or all of them.
func (p *Proxy) Calls(methods ...string) []Call {
	p.mu.Lock()
	defer p.mu.Unlock()
	var calls []Call
	for _, call := range p.calls {
		if len(methods) == 0 || slices.Contains(methods, call.Method) {
			calls = append(calls, *call)
		}
	}
	return calls
}

// record logs the call and returns its rule, which is zero if none picks it.
func (p *Proxy) record(call *Call) Rule {
	p.mu.Lock()
	defer p.mu.Unlock()
	var chosen *armedRule
	for _, rule := range p.rules {
		if rule.picks(*call) && chosen == nil {
			chosen = rule
		}
	}
	p.calls = append(p.calls, call)
	if chosen == nil {
		return Rule{}
	}
	call.Fault = chosen.Fault
	if chosen.fired != nil {
		close(chosen.fired)
		chosen.fired = nil
	}
	return chosen.Rule
}

func (r *armedRule) picks(call Call) bool {
	if r.Method != call.Method || r.Match != nil && !r.Match(call) {
		return false
	}
	r.seen++
	past := r.seen - max(r.Nth, 1)
	return past >= 0 && (r.Times == Always || past < max(r.Times, 1))
}
