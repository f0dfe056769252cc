package controlui

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/elicit"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/textx"
)

// wording names a request while it waits, and once it is settled.
type wording struct{ Heading, Subject string }

var requestWordings = map[codexsup.RequestKind]wording{
	codexsup.RequestCommand:     {"Run this command?", "Command"},
	codexsup.RequestFileChange:  {"Make these changes?", "File changes"},
	codexsup.RequestPermissions: {"Grant these permissions?", "Permissions"},
	codexsup.RequestUserInput:   {"Codex has a question", "Question"},
	codexsup.RequestElicitation: {"A tool asks for input", "A tool's request"},
}

// requestForm is a request with what its form needs. Nothing in it is cut,
// since an answer allows all of it.
type requestForm struct {
	codexsup.Request
	wording
	// Grants and Inputs are Permissions and Arguments, indented.
	Grants, Inputs string
	Fields         []elicit.Field
}

func newRequestForm(r codexsup.Request) *requestForm {
	form := &requestForm{Request: r, wording: cmp.Or(requestWordings[r.Kind], wording{"Allow this?", "Request"}), Fields: elicit.Fields(r.Schema)}
	form.Command, form.Grants, form.Inputs = codexsup.Script(r.Command), indented(r.Permissions), indented(r.Arguments)
	return form
}

func indented(object jsonx.Raw) string {
	if object.Kind() != '{' || string(object) == "{}" {
		return ""
	}
	text, _ := jsonx.Indent(object) // it was decoded once already
	return string(text)
}

func requestBlock(turn turnRef, r codexsup.Request) block {
	return block{Kind: "request", turnRef: turn, Request: newRequestForm(r)}
}

func (f *requestForm) Files(cwd string) []changedFile {
	return filesOf(textx.Exact(f.Diff), cwd, math.MaxInt, true)
}

// IsApproval is false for a request that asks for words rather than a yes.
func (f *requestForm) IsApproval() bool { return len(f.Questions)+len(f.Fields) == 0 }

func (c call) answer() (outcome, error) {
	turn, err := c.turn(c.ctx, c.turnRef())
	if err != nil {
		return outcome{}, err
	}
	requests, err := turn.Requests(c.ctx)
	if err != nil {
		return outcome{}, err
	}
	id, answer := c.field("request"), codexsup.Answer{Decision: codexsup.Decision(c.field("decision"))}
	if i := slices.IndexFunc(requests, func(r codexsup.Request) bool { return r.ID == id }); i >= 0 && answer.Decision == codexsup.Accept {
		if err := newRequestForm(requests[i]).fill(c, &answer); err != nil {
			return outcome{}, err
		}
	}
	return outcome{}, turn.Answer(c.ctx, id, answer)
}

func (f *requestForm) fill(c call, answer *codexsup.Answer) (err error) {
	answer.Answers = map[string][]string{}
	for _, question := range f.Questions {
		text := cmp.Or(c.field("own:"+question.ID), c.field("choice:"+question.ID))
		if text == "" {
			return codexsup.ErrInvalidArgument.Errorf("choose or type an answer to each question")
		}
		answer.Answers[question.ID] = []string{text}
	}
	if f.Schema.Kind() != '{' {
		return nil
	}
	content := map[string]jsonx.Raw{}
	for _, field := range f.Fields {
		given := c.Form["field:"+field.Name]
		if text := c.field("field:" + field.Name); field.Type == "boolean" {
			given = []string{strconv.FormatBool(text != "")} // a clear checkbox is not posted
		} else if field.Type != "array" {
			given = []string{text}
		}
		value, err := field.Value(given...)
		if err != nil {
			return codexsup.ErrInvalidArgument.Errorf("%v", err)
		}
		if value != nil {
			content[field.Name] = value
		}
	}
	answer.Content, err = jsonx.Marshal(content)
	return err
}
