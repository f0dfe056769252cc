package threadfile

import (
	"bytes"
	"context"
	"fmt"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/rollout"
)

// visitor is given each record of a conversation, as the current one of r.
type visitor func(r *rollout.Records, role role) error

// reading is one pass over a thread's rollouts, and what it found beside the conversation.
type reading struct {
	// repair drops repeated records, and reports all that is amiss. Without it
	// the pass gives what Codex would read, and reports only what is lost.
	repair bool
	// progress, if set, is told how many bytes have been read.
	progress func(int64)

	facts Facts
	notes
	turns       turns
	unknown     int
	tools, goal bool

	part      rollout.Part
	inherited bool
	ordinal   int64 // the one that should come next, or -1
	repeats   repeats
}

// findRollbacks makes the pass that must come before any walk with the same repair.
func findRollbacks(ctx context.Context, lineage *rollout.Lineage, repair bool) (*rollbacks, error) {
	found, pass := &rollbacks{}, reading{repair: repair}
	err := pass.scan(ctx, lineage, found.follow)
	found.finish()
	return found, err
}

// walk visits the conversation, without what has been rolled back.
func (p *reading) walk(ctx context.Context, lineage *rollout.Lineage, undone *rollbacks, visit visitor) error {
	place := -1
	err := p.scan(ctx, lineage, func(r *rollout.Records, role role) error {
		if place++; undone.took(place, r.Record(), role) {
			return nil
		}
		p.turns.add(r.Record())
		return visit(r, role)
	})
	if count := undone.unseen(); count > 0 {
		p.mended("steered_turn", "a rollback took back only the end of a steered turn, which Codex then hides whole; the model still gets the messages before that end, so they come along (%d in all)", count)
	}
	return err
}

// scan visits every record that is for the model or the view.
func (p *reading) scan(ctx context.Context, lineage *rollout.Lineage, visit visitor) error {
	var done int64
	for i, part := range lineage.Parts {
		p.part, p.inherited, p.ordinal, p.repeats = part, i < len(lineage.Parts)-1, -1, repeats{}
		r := rollout.NewRecords(part.History, 0)
		for first := true; r.Next(); first = false {
			record := r.Record()
			if first && p.repair {
				p.checkHeader(record, i == 0 && !lineage.Broken)
			}
			if role := p.examine(record, first); role == forModel || role == forView {
				if err := visit(r, role); err != nil {
					return err
				}
			}
			if p.progress != nil {
				p.progress(done + record.End)
			}
		}
		if err := r.Err(); err != nil {
			return err
		}
		done += part.History.Size()
	}
	p.lostSome("unknown_record", p.unknown, "record is", "records are", "of a kind that this version does not know, and left out")
	return context.Cause(ctx)
}

// at names the place of a record.
func (p *reading) at(record *rollout.Record) string {
	place := fmt.Sprintf("line %d", record.Line)
	if p.inherited {
		place += " of the history inherited from " + p.part.ThreadID
	}
	if p.turns.count > 0 {
		place += fmt.Sprintf(" (turn %d)", p.turns.count)
	}
	return place
}

func (p *reading) checkHeader(record *rollout.Record, oldest bool) {
	var meta struct {
		ID string `json:"id"`
	}
	if record.Kind != kindMeta || jsonx.Unmarshal(record.Payload, &meta) != nil || meta.ID != p.part.ThreadID {
		p.mended("lost_header", "%s: the header is lost or another thread's, so a new one is made", p.at(record))
	}
	if oldest && record.Kind != kindMeta && record.Ordinal > 1 {
		p.lost("missing_history", "the %d records before the first one that is left cannot be found", record.Ordinal)
	}
}

// examine reports a record's damage, and returns its role unless it is to be left out.
func (p *reading) examine(record *rollout.Record, first bool) role {
	if !record.Whole {
		// Without repair, an unfinished line is one that Codex is writing.
		if p.repair && !first || !p.repair && !record.Unfinished {
			p.lost("torn_record", "%s: %d bytes are not a whole record, and are left out", p.at(record), record.End-record.Start)
		}
		p.ordinal = -1
		return unknown
	}
	if record.Glued {
		p.mended("glued_record", "%s: a record shared its line with something else, and is saved", p.at(record))
	}
	if record.Mended {
		p.mended("bad_utf8", "%s: bytes that are not text are replaced or removed", p.at(record))
	}
	if p.repair && p.repeats.has(record) {
		p.mended("repeated_record", "%s: a repeat of an earlier record is left out", p.at(record))
		return unknown
	}
	if p.repair {
		p.checkOrdinal(record)
	}
	role := roleOf(record)
	switch {
	case role == unknown:
		p.unknown++
	case record.Kind == kindMeta, record.Kind == kindTurn, record.Event == eventSettings:
		p.facts.learn(record, p.part.File)
		p.tools = p.tools || bytes.Contains(record.Payload, []byte(`"dynamic_tools":[{`))
	case record.Event == "thread_goal_updated":
		p.goal = true
	}
	return role
}

// checkOrdinal only reports: the new thread has no ordinals.
func (p *reading) checkOrdinal(record *rollout.Record) {
	switch {
	case p.ordinal < 0 || record.Ordinal == p.ordinal:
	case record.Ordinal < 0:
		p.mended("bad_ordinal", "%s: the record has no ordinal, and keeps its place", p.at(record))
	default:
		p.mended("bad_ordinal", "%s: ordinal %d stands where %d should be, and the record keeps its place", p.at(record), record.Ordinal, p.ordinal)
	}
	p.ordinal = record.Ordinal
	if p.ordinal >= 0 {
		p.ordinal++
	}
}
