package config

import (
	"slices"
	"strconv"

	"github.com/codexsup/go-sdk/internal/json5"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// assignment is a value that an edit puts under keys.
type assignment struct {
	keys  []string
	value *json5.Value
	// from is where a list is written. Its text moves, with its comments.
	from []string
}

func pluginKeys(root *json5.Value, keys ...string) []string {
	return append([]string{"plugins", "entries", entryKey(root, pluginID)}, keys...)
}

// switchTo sets supervision, and for on also the plugin that provides it.
func switchTo(root *json5.Value, on bool) []assignment {
	value := &json5.Value{Kind: json5.Bool, Bool: on}
	supervision := assignment{keys: pluginKeys(root, "config", "supervision", "enabled"), value: value}
	if !on {
		return []assignment{supervision}
	}
	return []assignment{{keys: pluginKeys(root, "enabled"), value: value}, supervision}
}

// absent drops the assignments that would replace what a person wrote.
func absent(root *json5.Value, all []assignment) []assignment {
	return slices.DeleteFunc(all, func(a assignment) bool { return root.At(a.keys...) != nil })
}

func assign(d *draft, all []assignment) {
	for _, a := range all {
		switch a.value.Kind {
		case json5.Bool:
			d.set(a.keys, strconv.FormatBool(a.value.Bool))
		case json5.String:
			literal, _ := jsonx.Marshal(a.value.Text) // Every string encodes.
			d.set(a.keys, string(literal))
		default:
			if list := d.at(a.from...); list != nil {
				d.set(a.keys, d.Literal(list))
				d.set(a.from, "[]")
			}
		}
	}
}

func assigned(root *json5.Value, all []assignment) bool {
	return !slices.ContainsFunc(all, func(a assignment) bool { return !a.value.Equal(root.At(a.keys...)) })
}
