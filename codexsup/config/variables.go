package config

import (
	"os"
	"regexp"
	"strings"

	"github.com/codexsup/go-sdk/internal/json5"
)

var variable = regexp.MustCompile(`\$?\$\{[A-Z_][A-Z0-9_]*\}`)

// substitute expands ${NAME} and unescapes $${NAME}. It leaves a variable that
// has no value as it is, and returns its name.
func (r *reader) substitute(text string) (expanded, unset string) {
	expanded = variable.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, "$$") {
			return match[1:]
		}
		name := match[2 : len(match)-1]
		if value := r.getenv(name); value != "" {
			return value
		}
		unset = name
		return match
	})
	return expanded, unset
}

// getenv reads the environment, and then the file's own env section.
func (r *reader) getenv(name string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	env := r.root.value.At("env")
	for _, v := range []*json5.Value{env.At("vars", name), env.At(name)} {
		if v.Is(json5.String) && !variable.MatchString(v.Text) {
			return v.Text
		}
	}
	return ""
}

// orVariable stands the environment variable in for a key that is absent.
func (f field) orVariable(name string) field {
	if value := strings.TrimSpace(os.Getenv(name)); !f.present() && value != "" {
		return field{reader: f.reader, value: &json5.Value{Kind: json5.String, Text: value}, key: name}
	}
	return f
}
