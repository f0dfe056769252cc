package main

import (
	"context"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/elicit"
)

const stepRequests codexsup.Action = "requests"

func init() {
	register(groupLive, 20, "requests", "Show what a running turn waits for.", &requestsCommand{})
	register(groupLive, 30, "answer", "Answer one of those requests.", &answerCommand{})
	stepCommands[stepRequests] = []string{"requests", "TARGET"}
}

type requestsCommand struct {
	Target oneTarget `embed:""`
}

type requestsResult struct {
	Requests []codexsup.Request `json:"requests"`
}

func (c *requestsCommand) Run(ctx context.Context, a *app) error {
	r, err := c.Target.running(ctx, a)
	var result requestsResult
	if err == nil && r.turn != nil {
		result.Requests, err = r.turn.Requests(ctx)
	}
	if err != nil {
		return err
	}
	return a.print(result, func() {
		for _, request := range result.Requests {
			requestView{out: a.Out, withID: true, withQuestions: true}.show(request)
			a.showHowToAnswer(request)
		}
		if r.turn == nil {
			a.hint("No turn is running.")
		} else if len(result.Requests) == 0 {
			a.hint("The turn is working, and waits for nothing.")
		}
	})
}

func (a *app) showHowToAnswer(r codexsup.Request) {
	more := []string{r.ID, string(codexsup.Accept)}
	for _, question := range r.Questions {
		if a.Keyboard == nil {
			more = append(more, "--answer", question.ID+"=TEXT")
		}
	}
	a.hint("To accept (or decline, or cancel the turn): %s", a.onSubject("answer", more...))
}

type answerCommand struct {
	Target   oneTarget `embed:""`
	Request  string    `arg:"" help:"The request's id, as requests shows it."`
	Decision string    `arg:"" enum:"accept,always,decline,cancel" help:"accept, always (accept the like of it too), decline, or cancel (decline and stop the turn)."`
	Answer   []string  `placeholder:"NAME=TEXT" sep:"none" help:"The answer to a question or a form's field. It can be repeated. Without it, a terminal asks."`
}

func (c *answerCommand) Run(ctx context.Context, a *app) error {
	given := map[string][]string{}
	for _, pair := range c.Answer {
		name, text, ok := strings.Cut(pair, "=")
		if !ok {
			return usage("--answer takes NAME=TEXT, with a name that `codexsup requests` shows")
		}
		given[name] = append(given[name], text)
	}
	r, err := c.Target.running(ctx, a)
	if err != nil {
		return err
	}
	request, err := openRequest(ctx, r.turn, c.Request)
	if err != nil {
		return err
	}
	answer := codexsup.Answer{Decision: codexsup.Decision(c.Decision)}
	if c.Decision == "always" {
		if answer.Decision = codexsup.AcceptForSession; !request.Offers(answer.Decision) {
			return usage("Codex cannot remember an answer to this request; accept it once")
		}
	}
	switch {
	case answer.Decision == codexsup.Decline, answer.Decision == codexsup.Cancel:
	case len(given) == 0 && a.Keyboard != nil:
		a.deadline.stop()
		err = a.askForDetails(ctx, request, &answer)
		a.deadline.start()
	default:
		err = fillAnswer(request, given, &answer)
	}
	if err != nil {
		return err
	}
	confirmed, err := submit(ctx, r.turn, request.ID, answer)
	if err != nil {
		return err
	}
	text := unconfirmedText
	if confirmed {
		text = decisionTexts[answer.Decision]
	}
	return a.print(answerResult{true, confirmed}, func() { a.Out.Printf("%s\n", text) })
}

type answerResult struct {
	OK bool `json:"ok"`
	// Confirmed is false where another client's answer may have come first.
	Confirmed bool `json:"confirmed"`
}

var decisionTexts = map[codexsup.Decision]string{
	codexsup.Accept: "Accepted.", codexsup.AcceptForSession: "Accepted, with the like of it in this session.",
	codexsup.Decline: "Declined.", codexsup.Cancel: "Declined, and the turn is stopped.",
}

// fillAnswer takes the answers to a request's questions, or its form, from given.
func fillAnswer(r codexsup.Request, given map[string][]string, answer *codexsup.Answer) (err error) {
	fields := elicit.Fields(r.Schema)
	for name := range given {
		if !slices.ContainsFunc(r.Questions, func(q appserver.Question) bool { return q.ID == name }) &&
			!slices.ContainsFunc(fields, func(f elicit.Field) bool { return f.Name == name }) {
			return usage("the request asks nothing called %q, so it was not answered", name)
		}
	}
	for _, question := range r.Questions {
		if answer.Answers = given; given[question.ID] == nil {
			return usage("the request is a question; add --answer %s=TEXT", question.ID)
		}
	}
	answer.Content, err = formContent(r.Schema, func(field elicit.Field) (codexsup.JSON, error) {
		value, err := field.Value(given[field.Name]...)
		if err != nil {
			return nil, usage("%v; give it with --answer %s=TEXT", err, field.Name)
		}
		return value, nil
	})
	return err
}
