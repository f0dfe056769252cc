package relay_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/relay"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestReadingAgainGivesEverythingOnce(t *testing.T) {
	const text = "one two two three"
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 1))
		// Each reading cuts the deltas in other places.
		reading := func() []api.Event {
			events := []api.Event{{Type: api.EventStarted}, {Type: api.EventNotice, Text: "!"}}
			for rest := text; rest != ""; {
				n := 1 + r.IntN(len(rest))
				events, rest = append(events, api.Event{Type: api.EventDelta, ItemID: "a", Text: rest[:n]}), rest[n:]
			}
			return append(events, api.Event{Type: api.EventNotice, Text: "!"}, api.Event{Type: api.EventDone, Text: "."})
		}
		var seen relay.Seen
		var got strings.Builder
		for left := 4; left >= 0; left-- {
			events := reading()
			if left > 0 {
				events = events[:r.IntN(len(events)+1)]
			}
			seen.Restart()
			for _, event := range events {
				if event, fresh := seen.Fresh(event); fresh {
					got.WriteString(event.Text)
				}
			}
		}
		expect.Same(t, "what the reader had", got.String(), "!"+text+"!.")
	}
}
