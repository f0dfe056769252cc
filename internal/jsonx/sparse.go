package jsonx

import "github.com/go-json-experiment/json"

var sparse = json.JoinOptions(lenient, json.OmitZeroStructFields(true), json.Deterministic(true))

// Sparse encodes v on one line, and leaves out every member that is zero.
func Sparse(v any) ([]byte, error) { return json.Marshal(v, sparse) }
