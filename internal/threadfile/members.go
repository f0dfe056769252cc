package threadfile

import "github.com/codexsup/go-sdk/internal/jsonx"

// edited returns an object with each member changed, and without those that change gives nil for.
// What is no object stays as it is.
func edited(object jsonx.Raw, change func(name string, value jsonx.Raw) jsonx.Raw) jsonx.Raw {
	if object.Kind() != '{' {
		return object
	}
	out := append(make([]byte, 0, len(object)), '{')
	s := jsonx.Scan(object)
	for name := range s.Members() {
		if value := change(string(name), s.Raw()); value != nil {
			if len(out) > 1 {
				out = append(out, ',')
			}
			out = append(append(append(append(out, '"'), name...), `":`...), value...)
		}
	}
	return append(out, '}')
}

// withChanged is edited for one member.
func withChanged(object jsonx.Raw, member string, change func(jsonx.Raw) jsonx.Raw) jsonx.Raw {
	return edited(object, func(name string, value jsonx.Raw) jsonx.Raw {
		if name == member {
			return change(value)
		}
		return value
	})
}

func without(object jsonx.Raw, member string) jsonx.Raw {
	return withChanged(object, member, func(jsonx.Raw) jsonx.Raw { return nil })
}

// encode is for values made of strings and checked JSON, which always encode.
func encode(value any) jsonx.Raw {
	data, _ := jsonx.Marshal(value)
	return data
}
