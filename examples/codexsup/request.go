package main

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
	"github.com/codexsup/go-sdk/internal/elicit"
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

// showRequest shows a request that the turn on the screen has made.
func (a *app) showRequest(r codexsup.Request) {
	rows := requestView{out: a.Err, withQuestions: a.Keyboard == nil}.show(r)
	if a.Keyboard != nil && rows > screenful {
		a.warn("The request is %d rows long. Scroll up and read it from its start.", rows)
	}
}

type requestView struct {
	out                   *console.Stream
	withID, withQuestions bool
}

// show prints all that an answer would allow, with nothing cut or hidden, and returns its rows.
func (v requestView) show(r codexsup.Request) (rows int) {
	asker, heading := "Codex", cmp.Or(requestHeadings[r.Kind], "asks for approval")
	if r.Server != "" {
		asker = "The MCP server " + r.Server
	} else if r.ThreadID != "" {
		asker = "The spawned thread " + codexsup.ShortID(r.ThreadID)
	}
	switch {
	case r.Host != "":
		heading = "asks to reach the network"
	case r.Tool != "" || jsonText(r.Arguments) != "":
		heading = "needs approval to run a tool"
	}
	if v.withID {
		heading += " (request " + r.ID + ")"
	}
	v.out.Paint(console.Yellow, "%s\n", console.Line(asker+" "+heading+":"))
	part := func(label, text string, look func(string) console.Style) {
		if text != "" {
			v.out.Paint(console.Dim, "  %s\n", console.Line(label))
			rows += 1 + v.out.Quote(console.Exact(text), look)
		}
	}
	part("reason", r.Reason, console.Plain.Look)
	part("folder", r.Cwd, console.Plain.Look)
	part("permissions", jsonText(r.Permissions), console.Bold.Look)
	part("form", formText(r.Schema, v.withID), console.Plain.Look)
	part("tool", r.Tool, console.Bold.Look)
	part("arguments", jsonText(r.Arguments), console.Bold.Look)
	part("diff", r.Diff, console.DiffLook)
	part("opens this folder to writes for the rest of the session", r.GrantRoot, console.Bold.Look)
	part("command", codexsup.Script(r.Command), console.Bold.Look)
	part("host", r.Host, console.Bold.Look)
	for _, question := range r.Questions {
		text := question.Question
		for _, option := range question.Options {
			text += "\n- " + joinWords(": ", option.Label, option.Description)
		}
		if v.withQuestions {
			part("question "+question.ID, text, console.Plain.Look)
		}
	}
	return rows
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

var decisionChoices = []struct {
	decision codexsup.Decision
	text     string
}{
	{codexsup.Accept, "[y]es"}, {codexsup.Decline, "[N]o"}, {codexsup.AcceptForSession, "[a]lways in this session"}, {codexsup.Cancel, "[s]top the turn"},
}

func (a *app) askAbout(ctx context.Context, r codexsup.Request) (answer codexsup.Answer, err error) {
	defer a.Keyboard.Hold()()
	a.Keyboard.Discard()
	if r.Kind == codexsup.RequestUserInput {
		answer.Decision = codexsup.Accept
	}
	offered := func(d codexsup.Decision) bool { return d == codexsup.Decline || r.Offers(d) }
	var choices []string
	for _, choice := range decisionChoices {
		if offered(choice.decision) {
			choices = append(choices, choice.text)
		}
	}
	for answer.Decision == "" {
		text, err := a.Keyboard.Read(ctx, "Allow? "+strings.Join(choices, ", ")+": ")
		if err != nil {
			return answer, err
		}
		if decision := decisions[strings.ToLower(strings.TrimSpace(text))]; offered(decision) {
			answer.Decision = decision
		}
	}
	if answer.Decision == codexsup.Accept || answer.Decision == codexsup.AcceptForSession {
		err = a.askForDetails(ctx, r, &answer)
	}
	return answer, err
}

// askForDetails asks an accepted request's questions, and fills its form.
func (a *app) askForDetails(ctx context.Context, r codexsup.Request, answer *codexsup.Answer) (err error) {
	for _, question := range r.Questions {
		text, err := a.askQuestion(ctx, question)
		if err != nil {
			return err
		}
		if answer.Answers == nil {
			answer.Answers = map[string][]string{}
		}
		answer.Answers[question.ID] = []string{text}
	}
	answer.Content, err = formContent(r.Schema, func(field elicit.Field) (jsonx.Raw, error) { return a.askField(ctx, field) })
	return err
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
