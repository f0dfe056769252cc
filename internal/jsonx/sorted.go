package jsonx

import "github.com/go-json-experiment/json/jsontext"

// Sorted encodes v with the members of every object in order and one spelling
// for each string. Numbers keep their digits, so no two of them merge.
func Sorted(v any) (Raw, error) {
	data, err := Marshal(v)
	if err != nil {
		return nil, err
	}
	sorted := Raw(data)
	err = sorted.Format(lenient, jsontext.ReorderRawObjects(true))
	return sorted, err
}
