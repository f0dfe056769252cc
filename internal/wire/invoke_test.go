package wire

import (
	"strings"
	"testing"
)

func TestAReplyIsTakenOutOfItsString(t *testing.T) {
	for quoted, want := range map[string]string{
		`"{\"a\":\"C:\\\\é\\n\"}"`: `{"a":"C:\\é\n"}`,
		`"{\n\"\u0061\":1}"`:       "{\n\"a\":1}",
		`""`:                       `[0]`,
		`null`:                     `[0]`,
	} {
		got, err := ReadOutcome([]byte(`{"payloadJSON":` + quoted + `,"payload":[0],"id":"i"}`))
		if err != nil || string(got.Reply) != want || got.ID != "i" {
			t.Errorf("%s gave %+v, %v; want %s", quoted, got, err, want)
		}
	}
	for _, cut := range []string{`"[1`, `"[1\`, `"[\"`, `"1","error":7}`, `"1"` + strings.Repeat(`,"payloadJSON":"1"`, 2) + `}`} {
		if got, err := ReadOutcome([]byte(`{"payloadJSON":` + cut)); err == nil {
			t.Errorf("%s gave %+v", cut, got)
		}
	}
}
