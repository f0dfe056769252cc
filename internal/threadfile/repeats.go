package threadfile

import (
	"github.com/zeebo/xxh3"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/rollout"
)

// maxRemembered bounds how far back a repeat is noticed, in records.
const maxRemembered = 1 << 17

// repeats notices a record that was written twice. Equal text is not proof,
// because a fork gives all the records that it copies one timestamp. A
// repeat is a record that can occur only once, or one that follows its twin at
// once, or one that carries on a run of repeats.
type repeats struct {
	seen        map[uint64]int // the newest place of each text
	count, turn int            // the place of the last record, and of its turn's first
	echo        int            // the place that the last record repeated, or 0
}

func (s *repeats) has(record *rollout.Record) bool {
	if s.seen == nil || len(s.seen) == maxRemembered {
		s.seen = map[uint64]int{}
	}
	sum := xxh3.HashSeed(record.Payload, xxh3.HashSeed(record.Timestamp, uint64(record.Ordinal)))
	earlier, found := s.seen[sum]
	opens := record.Kind == kindEvent && record.Event == eventStarted
	if found {
		unique := record.Ordinal >= 0 || opens || earlier > s.turn && identified(record)
		twice := earlier == s.count && record.Event != eventRollback // Two of those take back two turns.
		if unique || twice || s.echo > 0 && earlier == s.echo+1 {
			s.echo = earlier
			return true
		}
	}
	s.count++
	s.seen[sum], s.echo = s.count, 0
	if opens {
		s.turn = s.count
	}
	return false
}

// identified reports whether a record has an id, which no other of its turn shares.
func identified(record *rollout.Record) bool {
	return jsonx.Scan(record.Payload).Find("id") || jsonx.Scan(record.Payload).Find("call_id")
}
