package codextest

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Thread describes a stored thread. Every field is optional.
type Thread struct {
	ID       string
	Name     string // the title; none if empty
	Cwd      string // default: the home's Work
	Source   string // cli (default), vscode, exec, mcp, or a custom one such as atlas
	Provider string // default: DefaultProvider
	Model    string // default: DefaultModel
	// Sandbox and Approval are what its turns ran under. The defaults,
	// danger-full-access and on-request, put no limit on a Chat made from it.
	Sandbox, Approval string
	Branch            string    // the Git branch
	Parent            string    // makes this a spawned descendant of that thread
	Time              time.Time // when it was made and last used; default: a minute after the thread before
	Archived          bool
	Turns             []Turn // nil means one short turn
	Path              string // set by Add: the rollout file
}

// Turn is one exchange of a stored thread.
type Turn struct {
	ID          string
	User        string
	Assistant   string
	Reasoning   string
	ToolOutput  string   // the result of a shell command
	Images      []string // URLs in the user's message
	LocalImages []string // paths in the user's message
	Status      TurnStatus
}

// TurnStatus says how a stored turn ended.
type TurnStatus int

// The ends of a turn. Codex reads an unfinished one as interrupted, with no
// completion time.
const (
	Completed TurnStatus = iota
	Interrupted
	Unfinished
)

// epoch is the time of a home's first undated thread.
var epoch = time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)

// Add stores a thread as a legacy rollout and returns it with its blanks
// filled in. Codex indexes a home when it first starts there; a thread added
// later is missing from useStateDbOnly lists until a scanning list has seen it.
func (h *Home) Add(thread Thread) Thread { return h.addAll([]Thread{thread})[0] }

func (h *Home) addAll(threads []Thread) []Thread {
	h.must(h.Store(threads))
	return threads
}

// Store is [Home.Add] for many threads, which it fills in place.
func (h *Home) Store(threads []Thread) error {
	var names []byte
	for i := range threads {
		thread := &threads[i]
		h.fillIn(thread)
		if err := writeRollout(thread); err != nil {
			return err
		}
		if thread.Name != "" {
			names = append(names, encode(nameRecord{thread.ID, thread.Name, thread.Time})...)
			names = append(names, '\n')
		}
	}
	return h.appendNames(names)
}

type nameRecord struct {
	ID        string    `json:"id"`
	Name      string    `json:"thread_name"`
	UpdatedAt time.Time `json:"updated_at"`
}

func (h *Home) appendNames(records []byte) error {
	index, err := os.OpenFile(filepath.Join(h.Dir, "session_index.jsonl"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = index.Write(records)
	return errors.Join(err, index.Close())
}

func (h *Home) fillIn(t *Thread) {
	number := h.added.Add(1)
	if t.Time.IsZero() {
		t.Time = epoch.Add(time.Duration(number-1) * time.Minute)
	}
	t.Time = t.Time.UTC()
	t.ID = cmp.Or(t.ID, newID(t.Time, rand.Uint64()))
	t.Cwd = cmp.Or(t.Cwd, h.Work)
	t.Source = cmp.Or(t.Source, "cli")
	t.Provider = cmp.Or(t.Provider, DefaultProvider)
	t.Model = cmp.Or(t.Model, DefaultModel)
	if t.Turns = slices.Clone(t.Turns); t.Turns == nil {
		t.Turns = []Turn{{User: "Hello", Assistant: "Hello. What shall we work on?"}}
	}
	for i := range t.Turns {
		t.Turns[i].ID = cmp.Or(t.Turns[i].ID, newID(t.Time.Add(time.Duration(i)*time.Millisecond), rand.Uint64()))
	}
	folder := filepath.Join("sessions", t.Time.Format("2006/01/02"))
	if t.Archived {
		folder = "archived_sessions"
	}
	t.Path = filepath.Join(h.Dir, folder, "rollout-"+t.Time.Format("2006-01-02T15-04-05")+"-"+t.ID+".jsonl")
}

// newID returns a version 7 UUID, as Codex's own ids are.
func newID(at time.Time, random uint64) string {
	ms := at.UnixMilli()
	return fmt.Sprintf("%08x-%04x-7%03x-8%03x-%012x", ms>>16, ms&0xffff, random>>52, random>>40&0xfff, random&(1<<48-1))
}
