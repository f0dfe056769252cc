package nodecmd

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// MaxReply bounds a reply, in bytes, as it is inside the JSON string that
// carries it.
const MaxReply = 20 << 20

// The bounds of text, in UTF-16 code units, which is how OpenClaw counts.
const (
	maxID     = 256
	maxLabel  = 500
	maxPath   = 4096
	maxCursor = 4096
)

// Every error of a codec wraps one of these.
var (
	ErrInvalid  = errors.New("not valid")
	ErrTooLarge = errors.New("too large")
)

// Decode reads the parameters or the reply of a command, as they came from the
// other side, and holds them to their bounds. No data reads as {}.
func Decode[T any](data []byte) (T, error) {
	return decode[T](data, jsonx.Unmarshal)
}

// DecodeParams is [Decode] that refuses unknown members, so that a node never
// does half of what a newer Gateway asks.
func DecodeParams[T any](data []byte) (T, error) { return decode[T](data, jsonx.UnmarshalClosed) }

func decode[T any](data []byte, unmarshal func([]byte, any) error) (T, error) {
	var message, zero T
	if len(data) > MaxReply {
		return zero, errOversized()
	}
	if len(bytes.TrimSpace(data)) == 0 {
		data = []byte("{}")
	}
	if jsonx.Scan(data).Peek() != '{' {
		return zero, invalid("it is not a JSON object")
	}
	var err error
	if own, ok := any(&message).(interface{ decode([]byte) error }); ok {
		err = own.decode(data)
	} else if err = checkCrowd(data); err == nil {
		err = unmarshal(data, &message)
	}
	if err == nil {
		err = check(&message)
	}
	if err != nil {
		return zero, asInvalid(err)
	}
	return message, nil
}

func check(message any) error {
	switch m := message.(type) {
	case interface{ check() error }:
		return m.check()
	case interface{ Check() error }:
		return m.Check()
	}
	return nil
}

func asInvalid(err error) error {
	if errors.Is(err, ErrInvalid) || errors.Is(err, ErrTooLarge) {
		return err
	}
	return invalid("%.200s", err)
}

// checkCrowd keeps a message that is full of tiny values from being decoded
// into many times its size.
func checkCrowd(data []byte) error {
	const maxValues = 500_000
	values, quoted := 0, false
	for i := 0; i < len(data) && len(data) > maxValues; i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ',' || c == '{'):
			values++
		}
	}
	if values > maxValues {
		return fmt.Errorf("%w: it has over %d values", ErrTooLarge, maxValues)
	}
	return nil
}

// Encode writes a message, and refuses one that the other side would refuse.
func Encode[T any](message T) (jsonx.Raw, error) {
	if err := check(&message); err != nil {
		return nil, asInvalid(err)
	}
	data, err := jsonx.Marshal(message)
	if err != nil {
		return nil, invalid("%.200s", err)
	}
	if quotedSize(data) > MaxReply {
		return nil, errOversized()
	}
	return data, nil
}

// quotedSize is the size of compact JSON once it is put inside a JSON string.
func quotedSize(data []byte) int {
	return len(data) + bytes.Count(data, []byte(`"`)) + bytes.Count(data, []byte(`\`)) + len(`""`)
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

func errOversized() error { return fmt.Errorf("%w: it is over %d MiB", ErrTooLarge, MaxReply>>20) }

// errEscapedName refuses a name that could be a known member's in disguise.
func errEscapedName() error { return invalid("a member's name is escaped") }

// decodeClosed refuses unknown members and nulls.
func decodeClosed(data []byte, into any) error {
	s := jsonx.Scan(data)
	for name := range s.Members() {
		if s.Peek() == 'n' {
			return invalid("%.40q is null; leave it out instead", name)
		}
	}
	return jsonx.UnmarshalClosed(data, into)
}

// checkList looks at an array member before anything is built from it, so that
// a flood of tiny elements costs no memory. each, if set, checks one element.
func checkList(s *jsonx.Scanner, member string, limit int, each func() error) error {
	found := false
	for name := range s.Members() {
		if bytes.ContainsRune(name, '\\') {
			return errEscapedName()
		}
		if string(name) != member {
			continue
		}
		if found || s.Peek() != '[' {
			return invalid("%s is not one list", member)
		}
		found = true
		count := 0
		for range s.Elements() {
			if count++; count > limit {
				return invalid("%s has over %d entries", member, limit)
			}
			if s.Peek() != '{' {
				return invalid("an entry of %s is not an object", member)
			}
			if each != nil {
				if err := each(); err != nil {
					return err
				}
			}
		}
	}
	if !found {
		return invalid("%s is missing", member)
	}
	return nil
}

// fit returns the longest start of text that has at most limit code units.
func fit(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for i, r := range text {
		if limit -= utf16.RuneLen(r); limit < 0 {
			return text[:i]
		}
	}
	return text
}

func within(name, text string, limit int) error {
	if len(fit(text, limit)) < len(text) {
		return invalid("%s is over %d characters", name, limit)
	}
	return nil
}

// optional trims a parameter, for which blank means absent.
func optional(name string, text *string, limit int) error {
	*text = strings.TrimSpace(*text)
	return within(name, *text, limit)
}

func required(name string, text *string, limit int) error {
	if err := optional(name, text, limit); err != nil || *text != "" {
		return err
	}
	return invalid("%s is missing", name)
}

// pageSize gives an absent limit its default.
func pageSize(limit *int, standard, most int) error {
	if *limit == 0 {
		*limit = standard
	}
	if *limit < 1 || *limit > most {
		return invalid("limit is not from 1 to %d", most)
	}
	return nil
}
