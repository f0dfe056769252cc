package jsonx

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// RewriteStrings returns a document with each string, member names included,
// replaced by what rewrite makes of it. A value comes with the name of its
// member, or of the member that its array is; a name comes with "".
func RewriteStrings(data Raw, rewrite func(member, text string) string) (Raw, error) {
	var out bytes.Buffer
	in, encoder := jsontext.NewDecoder(bytes.NewBuffer(data), lenient), jsontext.NewEncoder(&out, lenient)
	members := []string{""}
	for {
		kind, read := in.StackIndex(in.StackDepth())
		token, err := in.ReadToken()
		if err != nil {
			return nil, err
		}
		member := &members[len(members)-1]
		switch token.Kind() {
		case '{', '[':
			members = append(members, *member)
		case '}', ']':
			members = members[:len(members)-1]
		case '"':
			if text := token.String(); kind == '{' && read%2 == 0 {
				*member, token = text, jsontext.String(rewrite("", text))
			} else {
				token = jsontext.String(rewrite(*member, text))
			}
		}
		if err := encoder.WriteToken(token); err != nil {
			return nil, err
		}
		if in.StackDepth() == 0 {
			return bytes.TrimSpace(out.Bytes()), nil
		}
	}
}
