package wire

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Frame{
		`{"type":"req","id":"1","method":"m","params":{"id":"2"},"traceparent":"t"}`: {Type: TypeRequest, ID: "1", Name: "m", Body: jsonx.Raw(`{"id":"2"}`)},
		" {\"payload\" : [] , \"ok\":true,\"id\":\"\\u0031\",\"type\":\"res\"}\r\n":  {Type: TypeReply, ID: "1", Body: jsonx.Raw(`[]`)},
		`{"type":"res","id":"1","ok":false,"error":{"code":"C","message":"m"}}`:      {Type: TypeReply, ID: "1", Error: &Error{Code: "C", Message: "m"}},
		`{"type":"res","id":"1","ok":false,"error":{"code":"C","details":["odd"]}}`:  {Type: TypeReply, ID: "1", Error: &Error{Code: "C"}},
		`{"type":"event","event":"tick","seq":3}`:                                    {Type: TypeEvent, Name: "tick"},
	} {
		if got, err := Parse([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{
		``, `[]`, `{`, `{"type":"req","id":1,"method":"m"}`, `{"type":"req","id":"1"}`, `{"type":"event"}`, `{"type":"res","id":"1"}`,
		`{"type":"other","id":"1","method":"m"}`, `{"type":"event","event":"e"}{}`, `{"type":"req","method":"m","id":"` + strings.Repeat("x", maxName+1) + `"}`,
	} {
		if got, err := Parse([]byte(text)); err == nil {
			t.Errorf("%s gave %+v", text, got)
		}
	}
}

// OpenClaw's frames are closed, and a member that is null counts as wrong.
func TestFramesHaveNoNeedlessMember(t *testing.T) {
	text := func(data []byte, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	for got, want := range map[string]string{
		text(Request("1", "m", nil)):                        `{"type":"req","id":"1","method":"m"}`,
		text(Reply("1", struct{}{})):                        `{"type":"res","id":"1","ok":true,"payload":{}}`,
		text(Refusal("1", &Error{Code: "C", Message: "m"})): `{"type":"res","id":"1","ok":false,"error":{"code":"C","message":"m"}}`,
		text(Event("e", []string(nil))):                     `{"type":"event","event":"e","payload":[]}`,
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if _, err := Event("e", strings.Repeat("\x01", MaxFrame/6)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a frame that escaping made too large gave %v", err)
	}
}
