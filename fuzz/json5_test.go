package fuzz_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/codexsup/go-sdk/internal/json5"
)

// FuzzJSON5 holds the reader to encoding/json on whatever is JSON, and holds
// each edit to changing only what it names.
func FuzzJSON5(f *testing.F) {
	for _, seed := range []string{
		`{"a": {"b": [1, -2.5e3, "\ud83d\ude42"]}, "x": null, "a": true}`,
		"\ufeff// top\r\n{\r\n\tx: 0xA, /* in */ 'a': {}, // end\r\n\tz: [+.5, NaN,],\r\n}",
		"{\n  y: 'a\\\n b'\n  , x: { // why\n  }\n  , x: 1\n}",
		`[[], {}, ""]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := json5.Parse("fuzz", text)
		var want any
		isJSON := len(text) <= 2*json5.MaxDepth && utf8.ValidString(text) && json.Unmarshal([]byte(text), &want) == nil
		if isJSON && (err != nil || !reflect.DeepEqual(json5Data(doc.Root), want)) {
			t.Fatalf("JSON was refused or misread: %v", err)
		}
		if err != nil || !doc.Root.Is(json5.Object) {
			return
		}

		isX := func(v *json5.Value) bool { return v.Key == "x" }
		others := func() []*json5.Value {
			return slices.DeleteFunc(slices.Clone(doc.Root.Items), func(v *json5.Value) bool { return isX(v) || v.Key == "a" })
		}
		before := others()
		if err := doc.Remove(doc.Root, isX); err != nil || doc.Root.At("x") != nil {
			t.Fatalf("Remove left %q: %v", doc, err)
		}
		if err := doc.Set([]string{"a", "b"}, "7"); err != nil || doc.Root.At("a", "b").Number != 7 {
			t.Fatalf("Set left %q: %v", doc, err)
		}
		if !slices.EqualFunc(before, others(), (*json5.Value).Equal) {
			t.Fatalf("other members changed: %q", doc)
		}
		if isJSON && !json.Valid([]byte(doc.String())) {
			t.Fatalf("no longer JSON: %q", doc)
		}
	})
}

func json5Data(v *json5.Value) any {
	list, object := []any{}, map[string]any{}
	for _, element := range v.Elements() {
		list = append(list, json5Data(element))
	}
	for _, member := range v.Members() {
		object[member.Key] = json5Data(member)
	}
	return map[json5.Kind]any{json5.Bool: v.Bool, json5.Number: v.Number, json5.String: v.Text, json5.Array: list, json5.Object: object}[v.Kind]
}
