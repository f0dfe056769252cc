package controlui

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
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
	Grants string
	Fields []formField
}

// formField is a member of the flat schema that MCP allows an elicitation.
type formField struct {
	Name        string      `json:"-"`
	Required    bool        `json:"-"`
	Type        string      `json:"type"`
	Title       string      `json:"title"`
	Description string      `json:"description"`
	Enum        []string    `json:"enum"`
	OneOf       []formConst `json:"oneOf"`
	Items       struct {
		Enum  []string    `json:"enum"`
		AnyOf []formConst `json:"anyOf"`
	} `json:"items"`
}

type formConst struct {
	Const string `json:"const"`
	Title string `json:"title"`
}

// Choices are the values that the field allows, if it lists them.
func (f formField) Choices() []formConst {
	choices := slices.Concat(f.OneOf, f.Items.AnyOf)
	for _, value := range slices.Concat(f.Enum, f.Items.Enum) {
		choices = append(choices, formConst{Const: value})
	}
	return choices
}

func newRequestForm(r codexsup.Request) *requestForm {
	form := &requestForm{Request: r, wording: cmp.Or(requestWordings[r.Kind], wording{"Allow this?", "Request"})}
	if r.Permissions.Kind() == '{' {
		grants, _ := jsonx.Indent(r.Permissions) // it was decoded once already
		form.Grants = string(grants)
	}
	var schema struct {
		Properties map[string]formField `json:"properties"`
		Required   []string             `json:"required"`
	}
	_ = jsonx.Unmarshal(r.Schema, &schema) // a request without a form has no fields
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		field := schema.Properties[name]
		field.Name, field.Required = name, slices.Contains(schema.Required, name)
		form.Fields = append(form.Fields, field)
	}
	return form
}

// IsApproval is false for a request that asks for words rather than a yes.
func (f *requestForm) IsApproval() bool { return len(f.Questions)+len(f.Fields) == 0 }

func (h *Handler) answer(c call) (outcome, error) {
	turn, err := h.opts.Service.Attach(c.ctx, c.field("key"), c.field("turn"))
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
	content := map[string]any{}
	for _, field := range f.Fields {
		switch values, text := c.PostForm["field:"+field.Name], c.field("field:"+field.Name); {
		case field.Type == "boolean":
			content[field.Name] = text != ""
		case text == "" && field.Required:
			return codexsup.ErrInvalidArgument.Errorf("the field %q is needed", cmp.Or(field.Title, field.Name))
		case text == "":
		case field.Type == "array":
			content[field.Name] = values
		case field.Type == "number" || field.Type == "integer":
			number := jsonx.Raw(strings.TrimSpace(text))
			if !number.IsValid() || number.Kind() != '0' {
				return codexsup.ErrInvalidArgument.Errorf("the field %q takes a number, such as 12 or 0.5", cmp.Or(field.Title, field.Name))
			}
			content[field.Name] = number
		default:
			content[field.Name] = text
		}
	}
	answer.Content, err = jsonx.Marshal(content)
	return err
}
