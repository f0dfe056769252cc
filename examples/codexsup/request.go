package main

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

var requestHeadings = map[codexsup.RequestKind]string{
	codexsup.RequestCommand:     "asks to run a command",
	codexsup.RequestFileChange:  "asks to change files",
	codexsup.RequestPermissions: "asks for more permissions",
	codexsup.RequestUserInput:   "has a question",
	codexsup.RequestElicitation: "asks for input",
}

// screenful is the height of a small terminal, less the prompt.
const screenful = 18

// showRequest shows all that an answer would allow, with nothing cut or hidden.
func (a *app) showRequest(r codexsup.Request) {
	asker := "Codex"
	if r.Server != "" {
		asker = "The MCP server " + r.Server
	} else if r.ThreadID != "" {
		asker = "The spawned thread " + codexsup.ShortID(r.ThreadID)
	}
	a.Err.Paint(console.Yellow, "%s\n", console.Line(asker+" "+cmp.Or(requestHeadings[r.Kind], "asks for approval")+":"))
	rows := 0
	part := func(label, text string, look func(string) console.Style) {
		if text != "" {
			a.Err.Paint(console.Dim, "  %s\n", label)
			rows += 1 + a.Err.Quote(console.Exact(text), look)
		}
	}
	part("reason", r.Reason, console.Plain.Look)
	part("folder", r.Cwd, console.Plain.Look)
	part("permissions", jsonText(r.Permissions), console.Bold.Look)
	part("form", formText(r.Schema), console.Plain.Look)
	part("diff", r.Diff, console.DiffLook)
	part("command", r.Command, console.Bold.Look)
	if a.Keyboard == nil {
		for _, question := range r.Questions {
			part("question", question.Question, console.Plain.Look)
		}
	} else if rows > screenful {
		a.warn("The request is %d rows long. Scroll up and read it from its start.", rows)
	}
}

func jsonText(value jsonx.Raw) string {
	if len(value) == 0 || value.Kind() == 'n' {
		return ""
	}
	return string(value)
}

var decisions = map[string]codexsup.Decision{
	"y": codexsup.Accept, "yes": codexsup.Accept,
	"a": codexsup.AcceptForSession, "always": codexsup.AcceptForSession,
	"n": codexsup.Decline, "no": codexsup.Decline, "": codexsup.Decline,
	"s": codexsup.Cancel, "stop": codexsup.Cancel,
}

func (a *app) askAbout(ctx context.Context, r codexsup.Request) (answer codexsup.Answer, err error) {
	a.Keyboard.Discard()
	if r.Kind == codexsup.RequestUserInput {
		answer = codexsup.Answer{Decision: codexsup.Accept, Answers: map[string][]string{}}
		for _, question := range r.Questions {
			text, err := a.askQuestion(ctx, question)
			if err != nil {
				return answer, err
			}
			answer.Answers[question.ID] = []string{text}
		}
		return answer, nil
	}
	for answer.Decision == "" {
		text, err := a.Keyboard.Read(ctx, "Allow? [y]es, [N]o, [a]lways in this session, [s]top the turn: ")
		if err != nil {
			return answer, err
		}
		answer.Decision = decisions[strings.ToLower(strings.TrimSpace(text))]
	}
	if answer.Decision == codexsup.Accept || answer.Decision == codexsup.AcceptForSession {
		answer.Content, err = a.fillForm(ctx, r.Schema)
	}
	return answer, err
}

func (a *app) askQuestion(ctx context.Context, q appserver.Question) (string, error) {
	a.Err.Quote(q.Question, console.Bold.Look)
	for i, option := range q.Options {
		a.Err.Printf("  %d. %s", i+1, console.Line(option.Label))
		a.Err.Paint(console.Dim, "  %s\n", console.Line(option.Description))
	}
	if q.IsSecret {
		return a.Keyboard.ReadSecret(ctx, "Answer (not shown):")
	}
	prompt := "Answer: "
	if len(q.Options) > 0 {
		prompt = "A number, or your own answer: "
	}
	text, err := a.Keyboard.Read(ctx, prompt)
	if n, _ := strconv.Atoi(strings.TrimSpace(text)); 1 <= n && n <= len(q.Options) {
		text = q.Options[n-1].Label
	}
	return text, err
}
