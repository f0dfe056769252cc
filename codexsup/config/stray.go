package config

import (
	"fmt"
	"strings"

	"github.com/codexsup/go-sdk/internal/json5"
)

// stray is a value that seems meant for a place and does not count there: its
// key is misspelt, dotted, repeated or too high up. Most objects also hold the
// keys of other programs, so a stray is a mistake only once it turns out to
// hide a value that would be read.
type stray struct {
	value *json5.Value
	// mistake names the key that led astray.
	mistake *Error
}

// straysAt returns the strays for the member key of f. slips counts misspellings
// too, which is wrong for a name that the user chose: a similar one is another thing's.
func (f field) straysAt(key string, slips bool) []stray {
	var found []stray
	for _, member := range f.value.Members() {
		if value, problem := meantFor(member, key, slips); value != nil && member.Key != key {
			found = append(found, stray{value, f.member(member.Key, member).describe("%s", problem)})
		}
	}
	found = append(found, f.replacedAt(f.value.At(key))...)
	for _, outer := range f.strays {
		for _, member := range outer.value.Members() {
			if value, _ := meantFor(member, key, slips); value != nil {
				found = append(found, stray{value, outer.mistake})
			}
		}
	}
	return found
}

// replacedAt returns the earlier objects under the same key as counted, the member
// of f that is read. An earlier value of another kind gets only a warning.
func (f field) replacedAt(counted *json5.Value) (found []stray) {
	for _, earlier := range f.reader.files.replaced[counted] {
		if earlier.Is(json5.Object) {
			found = append(found, stray{earlier, f.member(counted.Key, earlier).describe("the same key on line %d replaces this; merge the two", counted.Line)})
		} else {
			f.member(counted.Key, counted).warn("this replaces the same key on line %d", earlier.Line)
		}
	}
	return found
}

// meantFor returns what member would put under key, or nil if it is not for that key.
func meantFor(member *json5.Value, key string, slips bool) (value *json5.Value, problem string) {
	first, rest, dotted := strings.Cut(member.Key, ".")
	if !sameID(first, key) && (!slips || !isSlip(first, key)) {
		return nil, ""
	}
	if !dotted {
		return member, fmt.Sprintf("unknown key; did you mean %q?", key)
	}
	inner := *member
	inner.Key = rest
	return &json5.Value{Kind: json5.Object, Items: []*json5.Value{&inner}},
		fmt.Sprintf("a dot does not lead into an object; write %s: { … }", key)
}

// misplaced adds a value that belongs at f and is written elsewhere.
func (f field) misplaced(elsewhere field) field {
	if elsewhere.present() {
		f = f.withStrays(append(f.strays, stray{elsewhere.value, elsewhere.describe("this belongs at %s", f.key)}))
	}
	return f
}

// withStrays gives f its strays. One that is no object is a setting that would be
// lost, and so a mistake at once.
func (f field) withStrays(strays []stray) field {
	f.strays = strays
	for _, s := range strays {
		if !s.value.Is(json5.Object) {
			f.reader.keep(s.mistake)
		}
	}
	return f
}

// refuseStrays is for an object that is read whole.
func (f field) refuseStrays() {
	for _, s := range f.strays {
		if len(s.value.Items) > 0 {
			f.reader.keep(s.mistake)
		}
	}
}
