package codextest

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Reply is one response of the model. The zero Reply ends the turn without a
// word. A Reply may be used any number of times.
type Reply struct {
	steps []func(*stream)
}

func replyOf(step func(*stream)) Reply { return Reply{steps: []func(*stream){step}} }

func (r Reply) play(s *stream) {
	for _, step := range r.steps {
		step(s)
	}
}

// Then returns one response made of r and next, such as reasoning and an answer.
func (r Reply) Then(next Reply) Reply { return Reply{steps: slices.Concat(r.steps, next.steps)} }

// Say streams text, a word to a delta.
func Say(text string) Reply { return SaySlowly(text, 0) }

// SaySlowly streams text with a pause before each word, as a real model does.
func SaySlowly(text string, pause time.Duration) Reply {
	return message(strings.SplitAfter(text, " "), func(s *stream, _ int) {
		if pause > 0 {
			await(s, time.After(pause))
		}
	})
}

// Stream sends one message as exactly these deltas.
func Stream(deltas ...string) Reply { return message(deltas, func(*stream, int) {}) }

func message(deltas []string, before func(s *stream, delta int)) Reply {
	return replyOf(func(s *stream) {
		whole := assistantItem(strings.Join(deltas, ""))
		whole.ID = s.newID("msg")
		s.open(item{Type: whole.Type, ID: whole.ID, Role: whole.Role, Content: []part{}})
		for i, delta := range deltas {
			before(s, i)
			s.emit(event{Type: "response.output_text.delta", Delta: &delta})
		}
		s.finish(whole)
	})
}

// Reason streams a reasoning summary. Follow it with [Reply.Then].
func Reason(summary string) Reply {
	return replyOf(func(s *stream) {
		whole := reasoningItem(summary)
		whole.ID = s.newID("rs")
		s.open(item{Type: whole.Type, ID: whole.ID, Summary: []part{}})
		s.emit(event{Type: "response.reasoning_summary_text.delta", Delta: &summary, SummaryIndex: new(0)})
		s.finish(whole)
	})
}

// CallTool calls a tool, such as a dynamic one. The arguments are JSON text in
// a string, or any other value to encode. A tool in a namespace is named as in
// [Request.Tools]: "mcp__lab.lookup".
func CallTool(name string, arguments any) Reply {
	encoded := encode(arguments)
	if text, ok := arguments.(string); ok {
		encoded = jsonx.Raw(text)
	}
	return replyOf(func(s *stream) {
		call := callItem(s.newID("call"), name, encoded)
		if namespace, member, ok := strings.Cut(name, "."); ok {
			call.Namespace, call.Name = namespace, member
		}
		s.finish(call)
	})
}

type execArguments struct {
	Cmd           string `json:"cmd"`
	Permissions   string `json:"sandbox_permissions,omitzero"`
	Justification string `json:"justification,omitzero"`
}

// Exec runs a shell command within the thread's sandbox.
func Exec(cmd string) Reply { return CallTool("exec_command", execArguments{Cmd: cmd}) }

// Command asks to run a shell command outside the sandbox, which needs
// approval under the policy on-request.
func Command(cmd string) Reply {
	return CallTool("exec_command", execArguments{cmd, "require_escalated", "This command needs to run outside the sandbox."})
}

// Patch adds a file, which needs approval in a read-only sandbox.
func Patch(path, content string) Reply {
	added := "+" + strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
	return Exec("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: " + path + "\n" + added + "\n*** End Patch\nEOF\n")
}

// AskNetwork asks for permission to use the network.
func AskNetwork() Reply {
	return CallTool("request_permissions", `{"permissions":{"network":{"enabled":true}}}`)
}

// AskUser asks the user one question, under that id. Codex wants at least one option.
func AskUser(id, text string, options ...string) Reply {
	type option struct {
		Label       string `json:"label"`
		Description string `json:"description"`
	}
	type question struct {
		ID       string   `json:"id"`
		Header   string   `json:"header"`
		Question string   `json:"question"`
		Options  []option `json:"options"`
	}
	asked := question{ID: id, Header: "Question", Question: text}
	for _, label := range options {
		asked.Options = append(asked.Options, option{label, "Choose " + label + "."})
	}
	return CallTool("request_user_input", map[string][]question{"questions": {asked}})
}

// SpawnAgent starts a descendant thread with that prompt. Parent and child then
// ask the model in either order, so tell them apart in a [Model.Script].
func SpawnAgent(prompt string) Reply {
	return CallTool("multi_agent_v1.spawn_agent", map[string]string{"message": prompt})
}

// Fail fails the turn with an HTTP error. Only a [Hold] may come before it.
func Fail(reason string) Reply {
	return replyOf(func(s *stream) {
		http.Error(s.w, reason, http.StatusBadRequest)
		s.ended = true
	})
}

// DropStream ends the response before it is complete, which fails the turn.
func DropStream() Reply { return replyOf(func(s *stream) { s.ended = true }) }

// Held is a reply that keeps its turn running until the test lets it go.
// Enqueue its Reply.
type Held struct {
	Reply
	Started <-chan struct{} // closed once Codex is waiting
	Release func()          // lets the reply go on; safe to call again
}

// Hold holds back all of reply.
func Hold(reply Reply) *Held {
	held, wait := newHeld()
	held.Reply = replyOf(wait).Then(reply)
	return held
}

// HoldBetween streams the first delta of a message and holds back the second.
func HoldBetween(first, second string) *Held {
	held, wait := newHeld()
	held.Reply = message([]string{first, second}, func(s *stream, delta int) {
		if delta == 1 {
			wait(s)
		}
	})
	return held
}

func newHeld() (held *Held, wait func(*stream)) {
	started, released := make(chan struct{}), make(chan struct{})
	start := sync.OnceFunc(func() { close(started) })
	return &Held{Started: started, Release: sync.OnceFunc(func() { close(released) })}, func(s *stream) {
		start()
		await(s, released)
	}
}

// await also returns when Codex hangs up.
func await[T any](s *stream, signal <-chan T) {
	select {
	case <-signal:
	case <-s.ctx.Done():
	}
}
