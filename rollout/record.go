package rollout

import (
	"bytes"
	"fmt"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

const (
	kindMeta      = "session_meta"
	kindTurn      = "turn_context"
	kindEvent     = "event_msg"
	eventSettings = "thread_settings_applied"
)

func (e envelope) is(kind string) bool { return string(e.kind) == kind }

func (e envelope) isEvent(event string) bool { return e.is(kindEvent) && string(e.event) == event }

func (e envelope) mayHoldSettings() bool {
	return e.is(kindMeta) || e.is(kindTurn) || e.isEvent(eventSettings) || e.isEvent("")
}

func (e envelope) decode(payload any) error {
	if e.payload.Kind() != '{' || jsonx.Unmarshal(e.payload, payload) != nil {
		return fmt.Errorf("%w: a %s has the wrong shape", ErrMalformed, e.kind)
	}
	return nil
}

// envelope reads one line. A blank line, and a last line that Codex has yet to
// finish, give the zero envelope. A line over the record bound gives only what
// its opening holds.
func (l *lines) envelope(line span) (envelope, error) {
	oversized := line.size() > maxRecord
	parsed := line
	if oversized {
		parsed.end = line.start + maxRead
	}
	text, err := l.bytes(parsed)
	if err != nil {
		return envelope{}, err
	}
	e, valid := parseEnvelope(text)
	switch {
	case oversized:
		return envelope{kind: bytes.Clone(e.kind), event: bytes.Clone(e.event), ordinal: e.ordinal.Clone()}, nil
	case valid:
		return e, nil
	case line.end == l.text.Size(), len(bytes.TrimSpace(text)) == 0:
		return envelope{}, nil
	default:
		return envelope{}, fmt.Errorf("%w at byte %d", ErrMalformed, line.start)
	}
}

// stepOver proves that a line over the record bound holds no settings. Its
// opening is not proof enough, because a crash can leave half a record with the
// next one on the same line. Within a JSON string every quote is escaped, so a
// quoted kind in the line is never a user's text.
func (l *lines) stepOver(line span, opening envelope) error {
	tooLarge := fmt.Errorf("%w at byte %d", ErrRecordTooLarge, line.start)
	if len(opening.kind) == 0 || opening.mayHoldSettings() {
		return tooLarge
	}
	const overlap = 64
	for at := line.start; at < line.end; at += maxRead - overlap {
		text, err := l.bytes(span{at, min(at+maxRead, line.end)})
		if err != nil {
			return err
		}
		for _, kind := range []string{kindMeta, kindTurn, eventSettings} {
			if bytes.Contains(text, []byte(`"type":"`+kind+`"`)) {
				return tooLarge
			}
		}
	}
	return nil
}

func checkScalars(names ...string) error {
	for _, name := range names {
		if len(name) > maxScalar {
			return ErrScalarTooLarge
		}
	}
	return nil
}
