package main

import (
	"context"
	"maps"
	"slices"

	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// form is the flat schema that MCP allows an elicitation.
type form struct {
	Properties map[string]struct {
		Type string `json:"type"`
	} `json:"properties"`
	Required []string `json:"required"`
}

// jsonKinds are the first characters of the JSON values that fit a field's type.
var jsonKinds = map[string][]byte{"boolean": {'t', 'f'}, "integer": {'0'}, "number": {'0'}, "array": {'['}}

// fillForm asks for each field of an elicitation's form, if it has any.
func (a *app) fillForm(ctx context.Context, schema jsonx.Raw) (jsonx.Raw, error) {
	if jsonText(schema) == "" {
		return nil, nil
	}
	var f form
	if err := jsonx.Unmarshal(schema, &f); err != nil {
		return nil, err
	}
	content := map[string]jsonx.Raw{}
	for _, name := range slices.Sorted(maps.Keys(f.Properties)) {
		value, err := a.askField(ctx, name, f.Properties[name].Type, slices.Contains(f.Required, name))
		if err != nil {
			return nil, err
		}
		if value != nil {
			content[name] = value
		}
	}
	return jsonx.Marshal(content)
}

func (a *app) askField(ctx context.Context, name, kind string, required bool) (jsonx.Raw, error) {
	for {
		text, err := a.Keyboard.Read(ctx, console.Line(name+" ("+kind+"):")+" ")
		switch value := jsonx.Raw(text); {
		case err != nil, text == "" && !required:
			return nil, err
		case text == "":
			a.warn("This one is needed.")
		case jsonKinds[kind] == nil:
			return jsonx.Marshal(text)
		case value.IsValid() && slices.Contains(jsonKinds[kind], byte(value.Kind())):
			return value, nil
		default:
			a.warn("Write it as JSON, such as true, 12 or [\"one\"].")
		}
	}
}
