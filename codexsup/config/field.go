package config

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/internal/json5"
)

// reader keeps the first mistake, so that the code which reads a section is
// only a list of its keys.
type reader struct {
	files    *files
	root     field
	err      error
	warnings []string
	// secretVariables are the environment variables that secrets came from.
	secretVariables []string
}

func (r *reader) keep(mistake *Error) {
	if r.err == nil {
		r.err = mistake
	}
}

// field is a place in the configuration. Where nothing is written, it reads as
// the zero value.
type field struct {
	reader *reader
	value  *json5.Value
	key    string
	// around is the nearest value that holds this place, to point at.
	around *json5.Value
	strays []stray
}

func (f field) present() bool { return f.value != nil }

func (f field) written() *json5.Value {
	if f.present() {
		return f.value
	}
	return f.around
}

func (f field) describe(format string, args ...any) *Error {
	e := &Error{Key: f.key, Problem: fmt.Sprintf(format, args...)}
	if v := f.written(); v != nil {
		e.File, e.Line = v.File, v.Line
	}
	return e
}

func (f field) fail(format string, args ...any) { f.reader.keep(f.describe(format, args...)) }

func (f field) warn(format string, args ...any) {
	if warning := f.describe(format, args...).Error(); !slices.Contains(f.reader.warnings, warning) {
		f.reader.warnings = append(f.reader.warnings, warning)
	}
}

// is reports whether a value of the kind is written. Another kind is a mistake.
func (f field) is(kind json5.Kind) bool {
	if f.present() && f.value.Kind != kind {
		found := f.value.Kind.String()
		if f.value.Kind == json5.Bool {
			found = fmt.Sprint(f.value.Bool)
		}
		f.fail("expected %s, but found %s", kind, found)
	}
	return f.value.Is(kind)
}

func (f field) object() field {
	f.is(json5.Object)
	return f
}

func (f field) member(key string, v *json5.Value) field {
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		key = fmt.Sprintf("%q", key)
	}
	return field{reader: f.reader, value: v, key: strings.TrimPrefix(f.key+"."+key, "."), around: f.written()}
}

func (f field) at(keys ...string) field {
	for _, key := range keys {
		f = f.object().member(key, f.value.At(key)).withStrays(f.straysAt(key, true))
	}
	return f
}

// named is at for a key that the user chose.
func (f field) named(key string) field {
	return f.object().member(key, f.value.At(key)).withStrays(f.straysAt(key, false))
}

func (f field) members() []field {
	f.refuseStrays()
	var members []field
	for _, v := range f.object().value.Members() {
		members = append(members, f.member(v.Key, v).withStrays(f.replacedAt(v)))
	}
	return members
}

func (f field) elements() []field {
	f.is(json5.Array)
	var elements []field
	for i, v := range f.value.Elements() {
		elements = append(elements, field{reader: f.reader, value: v, key: fmt.Sprintf("%s[%d]", f.key, i), around: f.value})
	}
	return elements
}

// only refuses every other key, since a misspelt switch would silently keep
// its default.
func (f field) only(keys ...string) field {
	for _, v := range f.object().value.Members() {
		member := f.member(v.Key, v)
		if slices.Contains(keys, v.Key) {
			continue
		}
		if meant := nearest(member.value.Key, keys); meant != "" {
			member.fail("unknown key; did you mean %q?", meant)
		} else {
			member.fail("unknown key; the keys here are %s", strings.Join(keys, ", "))
		}
	}
	return f
}

func (f field) isTrue() bool  { return f.is(json5.Bool) && f.value.Bool }
func (f field) isFalse() bool { return f.is(json5.Bool) && !f.value.Bool }

func (f field) integer(least, most int) int {
	if !f.is(json5.Number) {
		return 0
	}
	n := f.value.Number
	if n != math.Trunc(n) || n < float64(least) || n > float64(most) {
		f.fail("expected a whole number from %d to %d, but found %v", least, most, n)
		return 0
	}
	return int(n)
}

// verbatim returns a string with its variables expanded.
func (f field) verbatim() string {
	if !f.is(json5.String) {
		return ""
	}
	text, unset := f.reader.substitute(f.value.Text)
	if unset != "" {
		f.warn("the variable %s is not set, so ${%[1]s} stays as it is written", unset)
	}
	return text
}

func (f field) text() string { return strings.TrimSpace(f.verbatim()) }

// texts leaves out blank strings.
func (f field) texts() []string {
	var texts []string
	for _, element := range f.elements() {
		if text := element.text(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (f field) oneOf(choices ...string) string {
	text := f.text()
	if f.present() && !slices.Contains(choices, text) {
		f.fail("%q is none of %s", text, strings.Join(choices, ", "))
	}
	return text
}

// required makes an absent or blank string a mistake.
func (f field) required() field {
	if !f.present() || f.is(json5.String) && strings.TrimSpace(f.value.Text) == "" {
		f.fail("this key needs a value")
	}
	return f
}

func (f field) path() string { return f.resolve(f.text()) }

// command leaves a bare name for PATH to find.
func (f field) command() string {
	name := f.text()
	if filepath.Base(name) == name {
		return name
	}
	return f.resolve(name)
}

// resolve takes a relative path from the main file's folder, so that a setting
// means the same wherever the program is started.
func (f field) resolve(path string) string {
	if path == "" {
		return ""
	}
	if strings.ContainsFunc(path, func(r rune) bool { return r < ' ' }) {
		f.fail(`the path %q holds a control character; write \\ for a backslash`, path)
	}
	dir := filepath.Dir(f.reader.files.main)
	if f.value.File == "" {
		dir = "."
	}
	path, err := absolute(path, dir)
	if err != nil {
		f.fail("%v", err)
	}
	return path
}
