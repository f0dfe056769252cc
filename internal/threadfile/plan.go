package threadfile

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/rollout"
)

// Codex holds all of a rollout in memory to resume it, and several times that to fork it.
// They are variables so that tests can be small.
var (
	// A thread over this size leaves out the model's input from before its last compaction.
	large int64 = 128 << 20
	// If that leaves a rescued thread over comfortable, all but its spared end is shrunk.
	comfortable, spared int64 = 32 << 20, 16 << 20
)

const (
	// maxStaged is the most that Codex is asked to fork.
	maxStaged   = 2 << 30
	clippedText = 2 << 10
)

// weight is the size of some records, and of those among them that hold an image.
type weight struct{ all, images int64 }

// checkpoint is a compaction that replaces all of the model's input before it.
type checkpoint struct {
	index  int
	before weight // of the model's records
}

// plan is what a first pass learns, to decide what the new thread keeps.
type plan struct {
	count       int
	model, view weight
	// The last compaction, and the last that is not sealed. An index is 0 if there is none.
	latest, readable checkpoint
	spoken           bool
	reasons          bool // the model's input has reasoning
	rejected         bool // the last turn failed on encrypted content

	cut        int   // the model's records before this one are left out
	shrunk     int64 // the size of the kept records that are to be shrunk
	superseded int64
	clip       bool
}

func (t *Thread) survey(ctx context.Context) error {
	p := &t.plan
	if _, err := t.walk(ctx, p.weigh); err != nil {
		return err
	}
	if !p.spoken {
		return ErrEmpty
	}
	p.rejected = p.rejected && t.rescue
	kept := weight{p.model.all + p.view.all, p.model.images + p.view.images}
	isLarge := kept.all > large
	if isLarge {
		c := p.latest
		if p.rejected {
			c = p.readable
		}
		p.cut, p.superseded, kept = c.index, c.before.all, weight{kept.all - c.before.all, kept.images - c.before.images}
	}
	if t.rescue && isLarge && kept.all > comfortable {
		p.shrunk, p.clip = kept.all-spared, kept.all-kept.images > comfortable
	} else if kept.all > maxStaged {
		return fmt.Errorf("%w: Codex would need several times its %d MiB in memory, and the limit is %d", ErrTooLarge, kept.all>>20, maxStaged>>20)
	}
	return nil
}

var inlineImage = []byte(`"data:image/`)

func (p *plan) weigh(r *rollout.Records, role role) error {
	record := r.Record()
	p.spoken = p.spoken || speaks(record, role)
	sum := &p.view
	if role == forModel {
		sum = &p.model
		p.followModel(record)
	} else if record.Event == eventComplete {
		p.rejected = strings.Contains(jsonx.MemberText(jsonx.Member(record.Payload, "error"), "message"), "encrypted")
	}
	size := sizeOf(record)
	if sum.all += size; bytes.Contains(record.Payload, inlineImage) {
		sum.images += size
	}
	p.count++
	return nil
}

// sizeOf is about what a record adds to the new thread.
func sizeOf(record *rollout.Record) int64 {
	if record.Event == eventItem && itemType(record.Payload) == itemCommand {
		return 0
	}
	return record.End - record.Start
}

func (p *plan) followModel(record *rollout.Record) {
	p.reasons = p.reasons || record.Event == "reasoning"
	if record.Kind != kindCompacted {
		return
	}
	if replaces, sealed := compactionKind(record.Payload); replaces {
		p.latest = checkpoint{p.count, p.model}
		if !sealed {
			p.readable = p.latest
		}
	}
}

// compactionKind tells whether a compaction has a history of its own, and one that is sealed.
func compactionKind(payload jsonx.Raw) (replaces, isSealed bool) {
	if s := jsonx.Scan(payload); s.Find("replacement_history") {
		for range s.Elements() {
			replaces, isSealed = true, sealed(jsonx.MemberText(s.Raw(), "type")) || isSealed
		}
	}
	return replaces, isSealed
}
