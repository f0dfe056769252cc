package jsonx

import "github.com/go-json-experiment/json/jsontext"

// Appender is a value that encodes itself, for speed. What it writes is not checked.
type Appender interface{ AppendJSON(dst []byte) []byte }

// AppendText appends text as a JSON string.
func AppendText(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // the only error is bad UTF-8, which is mended
	return dst
}

// MarshalWith encodes an object that has members, and then one more unless
// value is nil. The name needs no escaping, and the value may be an [Appender].
func MarshalWith(object any, name string, value any) ([]byte, error) {
	data, err := Marshal(object)
	if err != nil || value == nil {
		return data, err
	}
	data = append(data[:len(data)-1], `,"`+name+`":`...)
	if appender, ok := value.(Appender); ok {
		return append(appender.AppendJSON(data), '}'), nil
	}
	member, err := Marshal(value)
	return append(append(data, member...), '}'), err
}
