package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/codexsup/go-sdk/internal/json5"
)

var bareVariable = regexp.MustCompile(`^\$[A-Z_][A-Z0-9_]*$`)

// secret reads a string or a reference to one. Unlike in other strings, a
// variable with no value is an error: its name must never serve as a token.
func (f field) secret() (string, error) {
	f.reader.withhold(f.value)
	f.refuseStrays()
	var text string
	var err error
	switch {
	case f.value.Is(json5.Object):
		text, err = f.referredSecret()
	case !f.is(json5.String):
	case bareVariable.MatchString(f.value.Text):
		text, err = f.reader.variableSecret(f.value.Text[1:])
	default:
		var unset string
		if text, unset = f.reader.substitute(f.value.Text); unset != "" {
			text, err = f.reader.variableSecret(unset)
		}
	}
	return strings.TrimSpace(text), err
}

// everyday are the variables that a secret may be built with, and Codex cannot do without.
var everyday = []string{"HOME", "USERPROFILE", "USER", "LOGNAME", "PATH"}

// withhold keeps each variable that a secret names from Codex, where any
// command of the model's could print it.
func (r *reader) withhold(secret *json5.Value) {
	var names []string
	switch source, id := secret.At("source"), secret.At("id"); {
	case source.Is(json5.String) && strings.TrimSpace(source.Text) == "env" && id.Is(json5.String):
		name, _ := r.substitute(id.Text)
		names = []string{strings.TrimSpace(name)}
	case !secret.Is(json5.String):
	case bareVariable.MatchString(secret.Text):
		names = []string{secret.Text[1:]}
	default:
		for _, match := range variable.FindAllString(secret.Text, -1) {
			if !strings.HasPrefix(match, "$$") {
				names = append(names, strings.Trim(match, "${}"))
			}
		}
	}
	for _, name := range names {
		if !slices.Contains(everyday, name) && !slices.Contains(r.secretVariables, name) {
			r.secretVariables = append(r.secretVariables, name)
		}
	}
}

func (r *reader) variableSecret(name string) (string, error) {
	if value := r.getenv(name); value != "" {
		return value, nil
	}
	return "", fmt.Errorf("the variable %s is not set", name)
}

func (f field) referredSecret() (string, error) {
	f.only("source", "provider", "id")
	source, id := f.at("source").required().text(), f.at("id").required().text()
	secrets := f.reader.root.at("secrets")
	name := "default"
	for _, named := range []field{secrets.at("defaults").named(source), f.at("provider")} {
		if named.present() {
			name = named.text()
		}
	}
	provider := secrets.at("providers").named(name)
	switch source {
	case "env":
		return f.reader.variableSecret(id)
	case "file":
		if !provider.at("path").present() {
			return "", fmt.Errorf("%s names no file", provider.key)
		}
		return f.reader.fileSecret(provider, id)
	}
	return "", fmt.Errorf(`a secret from %q cannot be read; use the source "env" or "file"`, source)
}

func (r *reader) fileSecret(provider field, pointer string) (string, error) {
	path := provider.at("path").path()
	if provider.at("mode").oneOf("json", "singleValue") == "singleValue" {
		text, err := r.files.text(path)
		if err == nil && strings.TrimSpace(text) == "" {
			err = fmt.Errorf("%s is empty", path)
		}
		return text, err
	}
	doc, err := r.files.parse(path)
	if err != nil {
		return "", err
	}
	steps, ok := strings.CutPrefix(pointer, "/")
	if !ok {
		return "", errors.New(`the id must be a JSON pointer, such as "/codex/token"`)
	}
	v := doc.Root
	for step := range strings.SplitSeq(steps, "/") {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(v.Elements()) {
			v = v.Items[i]
		} else {
			v = v.At(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
	}
	if !v.Is(json5.String) {
		return "", fmt.Errorf("%s has no string at %s", path, pointer)
	}
	return v.Text, nil
}
