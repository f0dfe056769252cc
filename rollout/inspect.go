package rollout

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

const (
	maxInspection = time.Minute
	maxDamage     = 20
)

// DamageKind is a stable name for a kind of [Damage].
type DamageKind string

// The kinds of damage.
const (
	MissingMeta     DamageKind = "missing_session_meta"
	ForeignMeta     DamageKind = "foreign_session_meta"
	MalformedLine   DamageKind = "malformed_line"
	RepeatedOrdinal DamageKind = "repeated_ordinal"
	SkippedOrdinal  DamageKind = "skipped_ordinal"
	MissingBase     DamageKind = "missing_history_base"
	NoUserMessage   DamageKind = "no_user_message" // harmless, but Codex does not list the thread
)

// Damage is one fault in a rollout.
type Damage struct {
	Kind   DamageKind
	Line   int    // from 1; 0 if it is about the whole file
	Detail string // what is wrong and what follows from it; never text from the thread
}

func (d Damage) String() string {
	if d.Line == 0 {
		return d.Detail
	}
	return fmt.Sprintf("line %d: %s", d.Line, d.Detail)
}

// Inspect reads a whole rollout forward and returns its first twenty faults. It
// takes a minute at most. Of a line over the record bound it checks only the opening.
func Inspect(ctx context.Context, file File) ([]Damage, error) {
	return inHome(ctx, file, maxInspection, func(ctx context.Context, h home, name string) ([]Damage, error) {
		found, err := read(ctx, h, name, inspection{threadID: file.ThreadID}.run)
		if err != nil || found.base == nil {
			return found.damage, err
		}
		if _, _, err = h.findBase(ctx, found.base.ID, name); errors.Is(err, ErrNotFound) {
			return append(found.damage, Damage{MissingBase, 0, "the rollout that holds this thread's earlier history is gone; restore it from a backup"}), nil
		}
		return found.damage, err
	})
}

type inspection struct {
	threadID    string
	line        int
	damage      []Damage
	base        *historyBase
	nextOrdinal *uint64 // nil when any may follow
	begun       bool
	prompted    bool
}

func (in inspection) run(l *lines) (inspection, error) {
	for start := int64(0); start < l.text.Size(); {
		if len(in.damage) >= maxDamage {
			in.damage = in.damage[:maxDamage]
			return in, nil
		}
		line, err := l.from(start, l.text.Size())
		if err != nil {
			return in, err
		}
		in.line++
		start = line.end + 1
		e, err := l.envelope(line)
		switch {
		case errors.Is(err, ErrMalformed), err == nil && len(e.kind) == 0 && line.size() > maxRecord:
			in.report(MalformedLine, "it is not a whole record, so what it held is lost")
			in.nextOrdinal = nil
		case err != nil:
			return in, err
		case len(e.kind) > 0:
			in.check(e)
		}
	}
	in.line = 0
	switch {
	case !in.begun:
		in.report(MissingMeta, "the rollout holds no record")
	case !in.prompted && in.base == nil:
		in.report(NoUserMessage, "the thread has no user message with text of its own, so Codex leaves it out of its lists; it can still be read by id")
	}
	return in, nil
}

func (in *inspection) report(kind DamageKind, format string, args ...any) {
	in.damage = append(in.damage, Damage{kind, in.line, fmt.Sprintf(format, args...)})
}

func (in *inspection) check(e envelope) {
	if !in.begun {
		in.begun = true
		in.checkHead(e)
	}
	in.prompted = in.prompted || isPrompt(e)
	ordinal, err := strconv.ParseUint(string(e.ordinal), 10, 64)
	switch want := in.nextOrdinal; {
	case err != nil:
		return
	case want == nil:
	case ordinal < *want:
		in.report(RepeatedOrdinal, "ordinal %d is repeated where %d should be; Codex's history stops here and the thread cannot be forked", ordinal, *want)
	case ordinal > *want:
		in.report(SkippedOrdinal, "ordinal %d stands where %d should be, so records are missing", ordinal, *want)
	}
	in.nextOrdinal = new(ordinal + 1)
}

func (in *inspection) checkHead(e envelope) {
	var meta sessionMeta
	switch {
	case !e.is(kindMeta) || e.decode(&meta) != nil:
		in.report(MissingMeta, "the first record is not readable session_meta, so the thread cannot be identified")
	case meta.ID != in.threadID:
		in.report(ForeignMeta, "the session_meta is another thread's; the file was renamed or overwritten")
	default:
		in.base = meta.Base
	}
}

// requestMarker ends the list of attachments that Codex's apps put before a prompt.
const requestMarker = "## My request for Codex:"

// isPrompt reports whether the record is a user message that gets a thread listed.
func isPrompt(e envelope) bool {
	legacy := e.isEvent("user_message")
	if !legacy && !e.isEvent("item_completed") {
		return false
	}
	if e.payload == nil {
		return true // Too large to parse, as a message with inline images is.
	}
	var event struct {
		Message     string      `json:"message"`
		Images      []jsonx.Raw `json:"images"`
		LocalImages []jsonx.Raw `json:"local_images"`
		Item        struct {
			Type    string `json:"type"`
			Content []struct {
				Type string `json:"type"`
				Text string `json:"text"`
			} `json:"content"`
		} `json:"item"`
	}
	if e.decode(&event) != nil || !legacy && event.Item.Type != "UserMessage" {
		return false
	}
	text, pictured := event.Message, len(event.Images)+len(event.LocalImages) > 0
	for _, part := range event.Item.Content {
		text += part.Text
		pictured = pictured || strings.HasSuffix(part.Type, "image")
	}
	if _, request, attached := strings.Cut(text, requestMarker); attached {
		text = request
	}
	return pictured || strings.TrimSpace(text) != ""
}
