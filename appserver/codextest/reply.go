package codextest

import (
	"cmp"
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
		whole.ID, whole.Phase = s.newID("msg"), s.phase
		s.open(item{Type: whole.Type, ID: whole.ID, Role: whole.Role, Phase: whole.Phase, Content: []part{}})
		for i, delta := range deltas {
			before(s, i)
			s.emit(event{Type: "response.output_text.delta", Delta: &delta})
		}
		s.finish(whole)
	})
}

// SayInPhase streams text as a message of that phase, such as [appserver.PhaseCommentary].
func SayInPhase(phase, text string) Reply {
	enter := func(phase string) Reply { return replyOf(func(s *stream) { s.phase = phase }) }
	return enter(phase).Then(Say(text)).Then(enter(""))
}

// ProposePlan answers with a plan, which becomes an item of its own in a turn of [RunPlanning].
func ProposePlan(text string) Reply { return Say("<proposed_plan>\n" + text + "\n</proposed_plan>") }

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

// Commands asks to run several commands at once, so that their approvals wait side by side.
func Commands(cmds ...string) (all Reply) {
	for _, cmd := range cmds {
		all = all.Then(Command(cmd))
	}
	return all
}

// UpdatePlan sets the turn's checklist. The first done steps are complete, and the next is under way.
// The home needs [PlanTool].
func UpdatePlan(done int, steps ...string) Reply {
	type step struct {
		Step   string `json:"step"`
		Status string `json:"status"`
	}
	plan := make([]step, len(steps))
	for i, text := range steps {
		plan[i] = step{text, []string{"completed", "in_progress", "pending"}[cmp.Compare(i, done)+1]}
	}
	return CallTool("update_plan", map[string][]step{"plan": plan})
}

// PlanTool is what [Home.Configure] takes to offer the model the tool of [UpdatePlan].
const PlanTool = "[tools.update_plan]\nenabled = true"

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

// CreateGoal gives the thread a goal, for which Codex then starts turns by itself.
func CreateGoal(objective string) Reply {
	return replyOf(func(s *stream) {
		name := "goals.create_goal"
		if !slices.Contains(s.tools, name) {
			name = "create_goal" // older versions give it no namespace
		}
		CallTool(name, map[string]string{"objective": objective}).play(s)
	})
}

// SpawnAgent starts a descendant thread with that prompt. Parent and child then
// ask the model in either order, so tell them apart in a [Model.Script].
func SpawnAgent(prompt string) Reply {
	return CallTool("multi_agent_v1.spawn_agent", map[string]string{"message": prompt})
}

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
