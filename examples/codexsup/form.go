package main

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
	"github.com/codexsup/go-sdk/internal/elicit"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// formText names what a form will ask for, a field to a line.
func formText(schema jsonx.Raw, withNames bool) string {
	var text strings.Builder
	for _, field := range elicit.Fields(schema) {
		if text.WriteString(fieldText(field)); withNames {
			text.WriteString(" [" + console.Line(field.Name) + "]")
		}
		text.WriteString("\n")
	}
	return text.String()
}

func fieldText(field elicit.Field) string {
	text := field.Label()
	if !field.Required {
		text += " (optional)"
	}
	if field.Description != "" {
		text += ": " + field.Description
	}
	return console.Line(text)
}

// formContent fills each field of an elicitation's form, if it has one.
func formContent(schema jsonx.Raw, valueOf func(elicit.Field) (jsonx.Raw, error)) (jsonx.Raw, error) {
	if jsonText(schema) == "" {
		return nil, nil
	}
	content := map[string]jsonx.Raw{}
	for _, field := range elicit.Fields(schema) {
		value, err := valueOf(field)
		if err != nil {
			return nil, err
		}
		if value != nil {
			content[field.Name] = value
		}
	}
	return jsonx.Marshal(content)
}

var fieldPrompts = map[string]string{
	"boolean": "Yes or no: ", "integer": "A whole number: ", "number": "A number: ", "array": "Any of them, with commas between: ",
}

func (a *app) askField(ctx context.Context, field elicit.Field) (jsonx.Raw, error) {
	a.Err.Quote(fieldText(field), console.Bold.Look)
	choices := field.Choices()
	for i, choice := range choices {
		a.Err.Printf("  %d. %s\n", i+1, console.Line(cmp.Or(choice.Title, choice.Const)))
	}
	for {
		text, err := a.Keyboard.Read(ctx, cmp.Or(fieldPrompts[field.Type], "Answer: "))
		if err != nil {
			return nil, err
		}
		given := []string{text}
		if field.Type == "array" {
			given = strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
		}
		if len(choices) > 0 {
			for i, text := range given {
				given[i] = chosen(choices, strings.TrimSpace(text))
			}
		}
		value, err := field.Value(given...)
		if err == nil {
			return value, nil
		}
		a.warn("Try again: %s.", console.Line(err.Error()))
	}
}

// chosen takes a choice by its place in the list, by its title or by its value.
func chosen(choices []elicit.Choice, text string) string {
	if n, _ := strconv.Atoi(text); 1 <= n && n <= len(choices) {
		return choices[n-1].Const
	}
	for _, choice := range choices {
		if text != "" && strings.EqualFold(text, cmp.Or(choice.Title, choice.Const)) {
			return choice.Const
		}
	}
	return text
}
