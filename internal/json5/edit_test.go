package json5_test

import (
	"testing"

	"github.com/codexsup/go-sdk/internal/json5"
)

func edited(t *testing.T, cases map[string]string, edit func(*json5.Document) error) {
	t.Helper()
	for text, want := range cases {
		doc := parse(t, text)
		if err := edit(doc); err != nil || doc.String() != want {
			t.Errorf("%q: got %q (%v), want %q", text, doc, err, want)
		}
	}
}

func TestSetFollowsTheStyleAroundIt(t *testing.T) {
	edited(t, map[string]string{
		"{}\n":                      "{\n  \"a\": {\n    \"b\": true\n  }\n}\n",
		"{ x: 1 }":                  "{ x: 1, a: { b: true } }",
		`{"a": {"x": 1}}`:           `{"a": {"x": 1, "b": true}}`,
		"{a: {b: /* why */ 0}}":     "{a: {b: /* why */ true}}",
		"{a: null}":                 "{a: { b: true }}",
		"{a: {x: 1 // one\n}}":      "{a: {x: 1, // one\n  b: true\n}}",
		"{\r\n\tx: 1, // one \r\n}": "{\r\n\tx: 1, // one \r\n\ta: {\r\n\t\tb: true,\r\n\t},\r\n}",
	}, func(d *json5.Document) error { return d.Set([]string{"a", "b"}, "true") })
}

func TestInsertKeepsItsPlace(t *testing.T) {
	edited(t, map[string]string{
		`{"a": 1, "z": 2}`: `{"a": 1, "b": 0, "z": 2}`,
		"{\n  a: 1\n}":     "{\n  a: 1,\n  b: 0\n}",
	}, func(d *json5.Document) error { return d.Insert(d.Root.At("a"), "b", "0") })
}

func TestRemoveKeepsCommentsAndCommas(t *testing.T) {
	edited(t, map[string]string{
		"{x: 1}":                           "{}",
		"{x: 1, a: 2, x: 3, x: 4}":         "{a: 2}",
		"{\n  a: 1,\n  x: 2\n}":            "{\n  a: 1\n}",
		"{\n  a: 1,\n  x: 2,\n}":           "{\n  a: 1,\n}",
		"{\n  x: 2, // gone\n  a: 1\n}":    "{\n  // gone\n  a: 1\n}",
		"{\n  x: [ // in\n  ],\n  a: 1\n}": "{\n  // in\n  a: 1\n}",
	}, func(d *json5.Document) error {
		return d.Remove(d.Root, func(v *json5.Value) bool { return v.Key == "x" })
	})
}

func TestAMovedLiteralKeepsItsData(t *testing.T) {
	edited(t, map[string]string{
		"{\n  a: [\n    1,\n  ],\n  b: {\n    c: 0,\n  },\n}": "{\n  a: [\n    1,\n  ],\n  b: {\n    c: [\n      1,\n    ],\n  },\n}",
		"{\n  a: 'x\\\n  y',\n  b: {\n    c: 0,\n  },\n}":     "{\n  a: 'x\\\n  y',\n  b: {\n    c: 'x\\\n  y',\n  },\n}",
	}, func(d *json5.Document) error { return d.Set([]string{"b", "c"}, d.Literal(d.Root.At("a"))) })
}

func TestABadLiteralChangesNothing(t *testing.T) {
	doc := parse(t, "{a: 1}")
	if err := doc.Set([]string{"a"}, "["); err == nil || doc.String() != "{a: 1}" {
		t.Fatalf("got %q and %v", doc, err)
	}
}
