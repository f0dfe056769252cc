// Package elicit reads the flat form that MCP allows an elicitation, and turns
// what a person gives for a field into that field's JSON value.
package elicit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Field is one member of a form.
type Field struct {
	Name        string   `json:"-"`
	Required    bool     `json:"-"`
	Type        string   `json:"type"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Enum        []string `json:"enum"`
	OneOf       []Choice `json:"oneOf"`
	Items       struct {
		Enum  []string `json:"enum"`
		AnyOf []Choice `json:"anyOf"`
	} `json:"items"`
}

// Choice is a value that a field allows.
type Choice struct {
	Const string `json:"const"`
	Title string `json:"title"`
}

// Fields returns a form's fields by name. A request without a form has none.
func Fields(schema jsonx.Raw) []Field {
	var form struct {
		Properties map[string]Field `json:"properties"`
		Required   []string         `json:"required"`
	}
	_ = jsonx.Unmarshal(schema, &form) // Codex passes on no form of another shape
	var fields []Field
	for _, name := range slices.Sorted(maps.Keys(form.Properties)) {
		field := form.Properties[name]
		field.Name, field.Required = name, slices.Contains(form.Required, name)
		fields = append(fields, field)
	}
	return fields
}

// Label is what a person knows the field by.
func (f Field) Label() string { return cmp.Or(f.Title, f.Name) }

// Choices are the values that the field allows, if it lists them.
func (f Field) Choices() []Choice {
	choices := slices.Concat(f.OneOf, f.Items.AnyOf)
	for _, value := range slices.Concat(f.Enum, f.Items.Enum) {
		choices = append(choices, Choice{Const: value})
	}
	return choices
}

// Value encodes what was given for the field: one text, or any number for an
// array. It is nil for an optional field that was left empty.
func (f Field) Value(given ...string) (jsonx.Raw, error) {
	value, err := f.encode(given)
	if err != nil {
		return nil, fmt.Errorf("the field %q %w", f.Label(), err)
	}
	return value, nil
}

func (f Field) encode(given []string) (jsonx.Raw, error) {
	if len(given) == 0 || given[0] == "" {
		if f.Required {
			return nil, errors.New("is needed")
		}
		return nil, nil
	}
	choices := f.Choices()
	for _, text := range given {
		if len(choices) > 0 && !slices.ContainsFunc(choices, func(c Choice) bool { return c.Const == text }) {
			return nil, fmt.Errorf("has no choice %q", text)
		}
	}
	switch word := strings.ToLower(strings.TrimSpace(given[0])); f.Type {
	case "array":
		return jsonx.Marshal(given)
	case "boolean":
		yes, known := truths[word]
		if !known {
			return nil, errors.New("takes yes or no")
		}
		return jsonx.Marshal(yes)
	case "number", "integer":
		// The digits go on as they are, so that a long one is not rounded.
		number, err := strconv.ParseFloat(word, 64)
		switch valid := err == nil && jsonx.Raw(word).IsValid(); {
		case f.Type == "integer" && (!valid || number != math.Trunc(number)):
			return nil, errors.New("takes a number that is whole, such as 12")
		case !valid:
			return nil, errors.New("takes a number, such as 12 or 0.5")
		}
		return jsonx.Raw(word), nil
	}
	return jsonx.Marshal(given[0])
}

var truths = map[string]bool{"y": true, "yes": true, "true": true, "n": false, "no": false, "false": false}
