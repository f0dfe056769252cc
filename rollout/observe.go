package rollout

import (
	"cmp"
	"context"
	"fmt"
)

// Selection is the model and provider that a thread runs with.
type Selection struct {
	Model    string
	Provider string
}

func (s Selection) complete() bool { return s.Model != "" && s.Provider != "" }

// or fills the blanks of s from an earlier selection.
func (s Selection) or(earlier Selection) Selection {
	return Selection{cmp.Or(s.Model, earlier.Model), cmp.Or(s.Provider, earlier.Provider)}
}

// Observe returns the latest model and provider that a thread has recorded. Its
// own metadata sets the provider, a turn's context the model, and a settings
// event both. A rollback or revert resets neither.
//
// It reads backward until it has both, so older records cost nothing and are not
// checked. What the file lacks comes from the files that it inherits from.
func Observe(ctx context.Context, file File) (Selection, error) {
	return inHome(ctx, file, maxDuration, func(ctx context.Context, h home, name string) (Selection, error) {
		s := scan{name: name, threadID: file.ThreadID, budget: maxScan}
		for range maxBases {
			var err error
			if s, err = read(ctx, h, s.name, s.run); err == nil && !s.found.complete() {
				s, err = s.inherit(ctx, h)
			}
			if err != nil {
				return Selection{}, err
			}
			if s.found.complete() {
				return s.found, nil
			}
		}
		return Selection{}, fmt.Errorf("%w (it inherits through more than %d files)", ErrScanBudget, maxBases)
	})
}

// scan is the state of a backward search, carried from a file to its base.
type scan struct {
	name     string
	threadID string
	cut      *int64 // where the inherited part of the file ends; nil for all of it
	budget   int64
	found    Selection
	head     sessionMeta // of the file last searched; not yet part of found
}

// inherit takes the search past the start of a file: to its head, then its base.
func (s scan) inherit(ctx context.Context, h home) (scan, error) {
	withHead := s.found.or(Selection{Provider: s.head.Provider})
	_, revision := idsInName(s.name)
	if withHead.complete() && (revision == "" || s.head.Base == nil) {
		return scan{found: withHead}, nil
	}
	if s.head.Base == nil {
		return scan{}, ErrNoSelection
	}
	name, owner, err := h.findBase(ctx, s.head.Base.ID, s.name)
	if owner == s.threadID {
		// A revert keeps the settings of the turns that it drops, and its head
		// is only a copy of the thread's first.
		return scan{name: name, threadID: owner, budget: s.budget, found: s.found}, err
	}
	return scan{name: name, threadID: owner, budget: s.budget, found: withHead, cut: &s.head.Base.End}, err
}

// run searches one file. It leaves s as it was, so a read can start over.
func (s scan) run(l *lines) (scan, error) {
	head, headEnd, err := l.head(s.threadID)
	if err != nil {
		return s, err
	}
	end := l.text.Size()
	if s.cut != nil {
		if *s.cut <= headEnd || *s.cut > end {
			return s, fmt.Errorf("%w: its inherited history ends outside the file that holds it", ErrMalformed)
		}
		end = *s.cut
	}
	if s.head = head; s.found.complete() {
		return s, nil
	}
	for line, err := range l.backward(headEnd, end, &s.budget) {
		if err != nil {
			return s, err
		}
		set, err := l.settings(line, s.threadID)
		if s.found = s.found.or(set); err != nil || s.found.complete() {
			return s, err
		}
	}
	return s, nil
}

// settings returns what one line sets.
func (l *lines) settings(line span, threadID string) (Selection, error) {
	e, err := l.envelope(line)
	switch {
	case err != nil:
		return Selection{}, err
	case line.size() > maxRecord:
		return Selection{}, l.stepOver(line, e)
	case e.is(kindMeta):
		return metaSettings(e, threadID)
	case e.is(kindTurn):
		return turnSettings(e)
	case e.isEvent(eventSettings):
		return appliedSettings(e)
	default:
		return Selection{}, nil
	}
}

func metaSettings(e envelope, threadID string) (Selection, error) {
	var meta sessionMeta
	// A legacy fork holds a copy of its parent's metadata.
	if err := e.decode(&meta); err != nil || meta.ID != threadID {
		return Selection{}, err
	}
	return Selection{Provider: meta.Provider}, checkScalars(meta.Provider)
}

func turnSettings(e envelope) (Selection, error) {
	var turn struct {
		Model string `json:"model"`
	}
	if err := e.decode(&turn); err != nil {
		return Selection{}, err
	}
	if turn.Model == "" {
		return Selection{}, fmt.Errorf("%w: a turn's context names no model", ErrMalformed)
	}
	return Selection{Model: turn.Model}, checkScalars(turn.Model)
}

func appliedSettings(e envelope) (Selection, error) {
	var event struct {
		Settings struct {
			Model    string `json:"model"`
			Provider string `json:"model_provider_id"`
		} `json:"thread_settings"`
	}
	if err := e.decode(&event); err != nil {
		return Selection{}, err
	}
	set := Selection(event.Settings)
	if !set.complete() {
		return Selection{}, fmt.Errorf("%w: a settings event lacks its model or provider", ErrMalformed)
	}
	return set, checkScalars(set.Model, set.Provider)
}
