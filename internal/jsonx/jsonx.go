// Package jsonx is the project's one JSON codec.
//
// Struct tags follow JSON v2: names match exactly, nil slices encode as [],
// and `omitzero` leaves a member out. Text that is not valid UTF-8 is mended
// instead of refused, because one bad byte must not hide a whole thread.
package jsonx

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Raw is an encoded JSON value.
type Raw = jsontext.Value

var (
	lenient  = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	closed   = json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.RejectUnknownMembers(true))
	indented = json.JoinOptions(lenient, jsontext.WithIndent("  "))
)

// Marshal encodes v on one line.
func Marshal(v any) ([]byte, error) { return json.Marshal(v, lenient) }

// Indent encodes v with two-space indentation.
func Indent(v any) ([]byte, error) { return json.Marshal(v, indented) }

// Unmarshal decodes data into v and ignores unknown members.
func Unmarshal(data []byte, v any) error { return json.Unmarshal(data, v, lenient) }

// UnmarshalClosed decodes data into v and refuses unknown or repeated members.
func UnmarshalClosed(data []byte, v any) error { return json.Unmarshal(data, v, closed) }
