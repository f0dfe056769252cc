package json5

import (
	"cmp"
	"slices"
)

// Kind is the type of a Value.
type Kind uint8

// The kinds of JSON5.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// String names the kind as an error message would.
func (k Kind) String() string {
	return [...]string{"null", "true or false", "a number", "a string", "a list", "an object"}[k]
}

// Value is one value of a document. Its methods take nil for an absent value.
type Value struct {
	Kind Kind
	Bool bool
	// Key is the value's name in its object.
	Key    string
	Number float64
	Text   string
	// Items are an array's elements, or an object's members as written,
	// repeated keys included.
	Items []*Value
	File  string
	// Line is where the key, or else the value, starts.
	Line int

	// lead is the offset of the key, or else of the value. comma is that of
	// the comma which follows, or 0.
	lead, start, end, comma int
}

// Is reports whether the value is present and of the kind.
func (v *Value) Is(kind Kind) bool { return v != nil && v.Kind == kind }

// At follows keys through objects. The last of a repeated key counts.
func (v *Value) At(keys ...string) *Value {
	if len(keys) == 0 {
		return v
	}
	if v.Is(Object) {
		for _, member := range slices.Backward(v.Items) {
			if member.Key == keys[0] {
				return member.At(keys[1:]...)
			}
		}
	}
	return nil
}

// Members returns an object's members without those that a later one repeats.
func (v *Value) Members() []*Value {
	if !v.Is(Object) {
		return nil
	}
	var members []*Value
	index := map[string]int{}
	for _, member := range v.Items {
		if i, repeated := index[member.Key]; repeated {
			members[i] = member
		} else {
			index[member.Key] = len(members)
			members = append(members, member)
		}
	}
	return members
}

// Elements returns an array's elements.
func (v *Value) Elements() []*Value {
	if !v.Is(Array) {
		return nil
	}
	return v.Items
}

// Equal reports whether both hold the same data, in the same order.
func (v *Value) Equal(other *Value) bool {
	if v == nil || other == nil {
		return v == other
	}
	return v.Kind == other.Kind && v.Bool == other.Bool && v.Text == other.Text && cmp.Compare(v.Number, other.Number) == 0 &&
		slices.EqualFunc(v.Items, other.Items, func(a, b *Value) bool { return a.Key == b.Key && a.Equal(b) })
}
