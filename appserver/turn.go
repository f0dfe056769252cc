package appserver

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// The statuses of a Turn.
const (
	TurnInProgress  = "inProgress"
	TurnCompleted   = "completed"
	TurnInterrupted = "interrupted"
	TurnFailed      = "failed"
)

// Turn is one exchange. It encodes as Codex's own JSON, unknown members included.
type Turn struct {
	ID, Status             string
	Error                  *TurnError
	StartedAt, CompletedAt int64 // Unix seconds, or 0
	Items                  []Item

	others []byte // the remaining members, each after a comma
}

// TurnError is why a turn failed.
type TurnError struct {
	Message string
	Details string
	Info    jsonx.Raw // Codex's own kind of error

	others []byte
}

// Reason is Message in words. Codex passes on a provider's refusal as it came, which is often JSON.
func (e TurnError) Reason() string {
	start := strings.IndexByte(e.Message, '{')
	if start < 0 {
		return e.Message
	}
	var body struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
		Message string `json:"message"`
		Detail  string `json:"detail"`
	}
	s := jsonx.Scan([]byte(e.Message[start:]))
	raw := s.Raw()
	err := jsonx.Unmarshal(raw, &body)
	words := cmp.Or(body.Error.Message, body.Message, body.Detail)
	if err != nil || words == "" {
		return e.Message
	}
	return e.Message[:start] + words + e.Message[start+len(raw):]
}

// Unfinished reports whether the turn has no end yet. A turn that runs in
// another process reads as interrupted with no completion time, as does one
// whose process crashed.
func (t Turn) Unfinished() bool {
	return t.Status == TurnInProgress || t.Status == TurnInterrupted && t.CompletedAt == 0
}

// MarshalJSON encodes the turn as Codex does.
func (t Turn) MarshalJSON() ([]byte, error) {
	return marshalWith(t.others, struct {
		ID          string     `json:"id"`
		Items       []Item     `json:"items"`
		Status      string     `json:"status"`
		Error       *TurnError `json:"error"`
		StartedAt   jsonx.Raw  `json:"startedAt"`
		CompletedAt jsonx.Raw  `json:"completedAt"`
	}{t.ID, t.Items, t.Status, t.Error, timeOrNull(t.StartedAt), timeOrNull(t.CompletedAt)})
}

// UnmarshalJSON decodes a turn in Codex's form.
func (t *Turn) UnmarshalJSON(data []byte) error { return unmarshalBy(scanTurn, data, t) }

// MarshalJSON encodes the error as Codex does.
func (e TurnError) MarshalJSON() ([]byte, error) {
	return marshalWith(e.others, struct {
		Message string    `json:"message"`
		Details string    `json:"additionalDetails,omitzero"`
		Info    jsonx.Raw `json:"codexErrorInfo,omitzero"`
	}{e.Message, e.Details, e.Info})
}

func scanTurn(s *jsonx.Scanner) (t Turn) {
	for name := range s.Members() {
		switch string(name) {
		case "id":
			t.ID = s.Text()
		case "status":
			t.Status = s.TextLike(TurnCompleted)
		case "error":
			t.Error = scanTurnError(s)
		case "startedAt":
			t.StartedAt = s.Int()
		case "completedAt":
			t.CompletedAt = s.Int()
		case "items":
			for range s.Elements() {
				t.Items = append(t.Items, scanItem(s))
			}
		default:
			t.others = appendMember(t.others, name, s.Raw())
		}
	}
	return t
}

func scanTurnError(s *jsonx.Scanner) *TurnError {
	if s.Peek() != '{' {
		return nil
	}
	e := new(TurnError)
	for name := range s.Members() {
		switch key := string(name); {
		case key == "message":
			e.Message = s.Text()
		case key == "additionalDetails" && s.Peek() == '"':
			e.Details = s.Text()
		case key == "codexErrorInfo":
			e.Info = s.Raw()
		default:
			e.others = appendMember(e.others, name, s.Raw())
		}
	}
	return e
}

func timeOrNull(seconds int64) jsonx.Raw {
	if seconds == 0 {
		return jsonx.Raw("null")
	}
	return strconv.AppendInt(nil, seconds, 10)
}

func appendMember(members, name, value []byte) []byte {
	return fmt.Appendf(members, `,"%s":%s`, name, value)
}

// marshalWith encodes an object and adds the members that appendMember gathered.
func marshalWith(others []byte, object any) ([]byte, error) {
	data, err := jsonx.Marshal(object)
	if err != nil {
		return nil, err
	}
	return append(append(data[:len(data)-1], others...), '}'), nil
}

// unmarshalBy scans a copy of data, since what is scanned keeps parts of its input.
func unmarshalBy[T any](scan func(*jsonx.Scanner) T, data jsonx.Raw, into *T) error {
	s := jsonx.Scan(data.Clone())
	*into = scan(s)
	return s.Err()
}
