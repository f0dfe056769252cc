package said

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/codexsup/go-sdk/rollout"
)

// maxText is how much of one message is kept. Codex takes no longer prompt in most scripts.
const maxText = 2 << 20

// Kind is what a passage is.
type Kind uint8

// The kinds of passage. A title is in no rollout, and a plan is the assistant's.
const (
	Title Kind = iota
	User
	Assistant
	Command
	File
)

// Passage is one thing that was said or done.
type Passage struct {
	Kind Kind
	// Offset is where its record starts in the rollout, and At is its Unix second.
	Offset, At int64
	// Text is empty only for a prompt that is nothing but attachments.
	Turn, Text string
}

// Source is who began a thread.
type Source int64

// The sources.
const (
	// ByNobody is a rollout in which its thread's header has not been met.
	ByNobody Source = iota
	ByPerson
	ByExec
	ByProgram
)

// Facts are the few things about a rollout that say where its passages belong.
type Facts struct {
	Source Source
	// Cwd is the folder of the latest turn.
	Cwd string
	// Parent is the thread that this one was forked from.
	Parent string
	// Ancestor is the furthest thread before Parent that the file names, if there is one.
	Ancestor string
	// Base is the id of the file whose first BaseEnd bytes come before this one.
	Base    string
	BaseEnd int64
	// Used is the Unix second of the last passage.
	Used int64
	// Undone has the starts and ends of the stretches that were rolled back.
	Undone [][2]int64
}

// IsUndone reports whether a later record took back the one at that offset.
func (f *Facts) IsUndone(offset int64) bool {
	return slices.ContainsFunc(f.Undone, func(stretch [2]int64) bool { return stretch[0] <= offset && offset < stretch[1] })
}

// Reading is one pass over a rollout, which updates its Facts and Ledger. Both
// are zero for a file that was never read.
type Reading struct {
	Thread string
	*Facts
	*Ledger
	// Emit takes each passage, those too that a later record undoes.
	Emit func(Passage)

	records *rollout.Records
	record  *rollout.Record
}

// Read goes from the ledger's Offset to the end of text. It resets records, and uses its buffers.
func (x *Reading) Read(ctx context.Context, records *rollout.Records, text *io.SectionReader) error {
	records.Reset(text, x.Offset)
	x.records, records.Want, records.MaxString = records, x.wants, maxText
	for records.Next() && ctx.Err() == nil {
		if x.record = records.Record(); x.record.Whole {
			x.take()
			x.Offset = x.record.End
		}
	}
	if records.Offset() < text.Size() {
		x.Lines-- // The unfinished line will be met again.
	}
	x.Offset = max(x.Offset, records.Offset())
	return errors.Join(records.Err(), ctx.Err())
}

// CountMessages counts the prompts, replies and plans of a thread's transcript,
// the inherited ones included.
func CountMessages(ctx context.Context, file rollout.File) (count int, err error) {
	lineage, err := rollout.OpenLineage(ctx, file)
	if err != nil {
		return 0, err
	}
	defer lineage.Close()
	for _, part := range lineage.Parts {
		var offsets []int64
		x := Reading{Thread: part.ThreadID, Facts: new(Facts), Ledger: new(Ledger), Emit: func(p Passage) {
			if p.Kind == User || p.Kind == Assistant {
				offsets = append(offsets, p.Offset)
			}
		}}
		if err := x.Read(ctx, rollout.NewRecords(part.History, 0), part.History); err != nil {
			return 0, err
		}
		count += len(slices.DeleteFunc(offsets, x.IsUndone))
	}
	return count, nil
}
