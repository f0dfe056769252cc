// Package json5 reads JSON5 (spec.json5.org) into values that know their file
// and line, and edits it without disturbing the text around a change.
//
// It knows nothing of what the values mean.
package json5
