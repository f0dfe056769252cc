package elicit

import (
	"strings"
	"testing"
)

func TestValueFitsTheField(t *testing.T) {
	fields := map[string]Field{}
	for _, field := range Fields([]byte(`{"required": ["count"], "properties": {
		"count": {"type": "integer", "title": "How many"}, "ratio": {"type": "number"}, "sure": {"type": "boolean"},
		"note": {"type": "string"}, "size": {"type": "string", "oneOf": [{"const": "s", "title": "Small"}]},
		"tags": {"type": "array", "items": {"enum": ["a", "b"]}}}}`)) {
		fields[field.Name] = field
	}
	for _, c := range []struct{ field, given, want string }{
		{"count", " 9007199254740993 ", "9007199254740993"},
		{"count", "", `the field "How many" is needed`},
		{"count", "1.5", `the field "How many" takes a number that is whole, such as 12`},
		{"ratio", "-0.5", "-0.5"},
		{"ratio", "NaN", `the field "ratio" takes a number, such as 12 or 0.5`},
		{"ratio", "true", `the field "ratio" takes a number, such as 12 or 0.5`},
		{"ratio", "", ""},
		{"sure", "Y", "true"},
		{"sure", "no", "false"},
		{"sure", "maybe", `the field "sure" takes yes or no`},
		{"note", ` "12"`, `" \"12\""`},
		{"size", "s", `"s"`},
		{"size", "xl", `the field "size" has no choice "xl"`},
		{"tags", "b|a", `["b","a"]`},
		{"tags", "a|c", `the field "tags" has no choice "c"`},
	} {
		value, err := fields[c.field].Value(strings.Split(c.given, "|")...)
		got := string(value)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s of %q is %s, want %s", c.field, c.given, got, c.want)
		}
	}
}
