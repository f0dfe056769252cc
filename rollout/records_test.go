package rollout_test

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/rollout"
)

func eventLine(text string) string {
	return `{"timestamp":"t","ordinal":7,"type":"event_msg","payload":{"type":"agent_message","message":"` + text + `"},"metadata":{"a":1}}`
}

func recordsOf(text string) *rollout.Records {
	return rollout.NewRecords(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))), 0)
}

// messages describes each record by its flaws and its expanded message.
func messages(t *testing.T, text string) (found []string) {
	t.Helper()
	r := recordsOf(text)
	for r.Next() {
		record := r.Record()
		if len(record.Payload) > 7<<20 {
			t.Fatalf("a record of %d bytes is in memory", len(record.Payload))
		}
		var payload bytes.Buffer
		if err := r.Expand(&payload, record.Payload); err != nil {
			t.Fatal(err)
		}
		message := strings.TrimSuffix(strings.TrimPrefix(payload.String(), `{"type":"agent_message","message":"`), `"}`)
		for i, flaw := range []bool{!record.Whole, record.Glued, record.Mended, record.Unfinished} {
			if flaw {
				message += []string{" lost", " glued", " mended", " unfinished"}[i]
			}
		}
		found = append(found, fmt.Sprintf("%d:%s", record.Line, message))
	}
	if r.Err() != nil {
		t.Fatal(r.Err())
	}
	return found
}

func TestRecordsSavesWhatIsWholeInShortAndLongLines(t *testing.T) {
	for _, body := range []string{"a", strings.Repeat(`é\u00e9\"😀\\x`, 100_000)} {
		a, b := eventLine(body), eventLine("b")
		for name, c := range map[string]struct {
			text string
			want []string
		}{
			"as people save it": {"\ufeff" + a + "\r\n\r\n" + b + "\n", []string{"1:" + body, "3:b"}},
			"torn":              {a[:len(a)-25] + b + "\n", []string{"1: lost glued", "1:b glued"}},
			"no newline":        {a + "x" + b + "\n", []string{"1:" + body + " glued", "1:b glued"}},
			"NULs before":       {"\x00\x00" + a + "\n", []string{"1: lost glued", "1:" + body + " glued"}},
			"bad bytes within":  {eventLine(body+"\xff\x00"+body) + "\n" + b, []string{"1:" + body + "\ufffd" + body + " mended", "2:b unfinished"}},
			"bad escape":        {eventLine(body+`\q`) + "\n" + b + "\n", []string{"1: lost", "2:b"}},
			"cut":               {b + "\n" + a[:len(a)-25], []string{"1:b", "2: lost unfinished"}},
		} {
			if got := messages(t, c.text); !slices.Equal(got, c.want) {
				t.Errorf("%s, %d bytes: got %.60q, want %.60q", name, len(body), got, c.want)
			}
		}
	}
}

func TestRecordsAbridgesALineOfManyStrings(t *testing.T) {
	body := strings.Repeat(strings.Repeat("x", 20_000)+`","more":"`, 600)
	if got := messages(t, eventLine(body)+"\n"); !slices.Equal(got, []string{"1:" + body}) {
		t.Errorf("got %.60q", got)
	}
	r := recordsOf(eventLine(strings.Repeat("x", 2<<20)))
	r.Next()
	record := r.Record()
	if got := r.Abridge(string(record.Payload)); !strings.HasSuffix(got, "xx…") || record.Ordinal != 7 || string(record.Metadata) != `{"a":1}` {
		t.Errorf("got %.60q with ordinal %d and metadata %s", got, record.Ordinal, record.Metadata)
	}
}
