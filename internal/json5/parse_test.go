package json5_test

import (
	"math"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/internal/json5"
)

func parse(t *testing.T, text string) *json5.Document {
	t.Helper()
	doc, err := json5.Parse("f", text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return doc
}

func TestNumbers(t *testing.T) {
	for text, want := range map[string]float64{
		"0": 0, "-12": -12, "+7": 7, ".25": 0.25, "3.": 3, "3.e2": 300, "1E-2": 0.01, "0xfF": 255, "-0X10": -16,
		"-Infinity": math.Inf(-1), "1e999": math.Inf(1),
	} {
		if v := parse(t, text).Root; v.Kind != json5.Number || v.Number != want {
			t.Errorf("%s: got %v, want %v", text, v.Number, want)
		}
	}
	if !math.IsNaN(parse(t, "NaN").Root.Number) {
		t.Error("NaN is a number")
	}
}

func TestStrings(t *testing.T) {
	for text, want := range map[string]string{
		`'say "hi"'`: `say "hi"`, `"\b\f\n\r\t\v\0\\\q"`: "\b\f\n\r\t\v\x00\\q", `"\xe9\u00E9"`: "éé",
		`"\ud83d\ude42"`: "🙂", `"\ud83d\u0041"`: "\ufffdA", "'a\\\r\nb\\\nc'": "abc", "'\u2028\ufffd'": "\u2028\ufffd",
		`"// /* */"`: "// /* */",
	} {
		if v := parse(t, text).Root; v.Kind != json5.String || v.Text != want {
			t.Errorf("%s: got %q, want %q", text, v.Text, want)
		}
	}
}

func TestValuesKnowTheirLine(t *testing.T) {
	for _, newline := range []string{"\n", "\r\n", "\r"} {
		text := "\ufeff// caf\xe9\n{ a: 1, /* two\nlines */ $é_1: {\n\\u0062:\n[\nnull,],}, a: true }"
		root := parse(t, strings.ReplaceAll(text, "\n", newline)).Root
		list := root.At("$é_1", "b")
		if list.Line != 4 || list.Items[0].Line != 6 || list.File != "f" {
			t.Errorf("%q: got lines %d and %d, want 4 and 6", newline, list.Line, list.Items[0].Line)
		}
		if !root.At("a").Bool || len(root.Members()) != 2 || root.At("a", "b") != nil {
			t.Errorf("%q: the last of a repeated key does not count alone", newline)
		}
	}
}

func TestErrorsSayWhereAndWhat(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "f:1:1: expected a value, but the file ends",
		"{\n é: 1\n b: 2}":         "f:3:2: expected ',' or '}', but found 'b'",
		"{é: yes}":                 "f:1:5: expected a value, but found 'y'",
		"{a-b: 1}":                 "f:1:3: expected ':' after the key, but found '-'",
		"{,}":                      "f:1:2: expected a key or '}', but found ','",
		`{\u0020: 1}`:              "f:1:8: a key that holds ' ' needs quotes",
		"[1,,]":                    "f:1:4: expected a value, but found ','",
		"[1":                       "f:1:3: expected ',' or ']', but the file ends",
		"{} }":                     "f:1:4: expected the end of the file, but found '}'",
		"'a\nb'":                   "f:1:3: the string has no closing quote",
		`'a\`:                      "f:1:4: the string has no closing quote",
		"'caf\xe9'":                "f:1:5: the string is not UTF-8; save the file as UTF-8",
		`'C:\users'`:               `f:1:6: the escape needs 4 hexadecimal digits; write \\ for a backslash`,
		`'\1'`:                     `f:1:4: \1 is no escape; write \\ for a backslash`,
		"007":                      "f:1:4: a number cannot start with 0",
		"0x":                       "f:1:3: expected a hexadecimal digit, but the file ends",
		"1e":                       "f:1:3: expected an exponent, but the file ends",
		"1 /* never\nends":         "f:2:5: the comment that starts on line 1 has no */",
		strings.Repeat("[", 1<<20): "f:1:202: values nest more than 200 deep",
	} {
		if _, err := json5.Parse("f", text); err == nil || err.Error() != want {
			t.Errorf("%.20q: got %v, want %s", text, err, want)
		}
	}
}
