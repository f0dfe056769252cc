package sim

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// The only selection that the simulated Codex is configured with.
const (
	Model    = "mock-model"
	Provider = "mock"
)

// Home is a simulated Codex home.
type Home struct {
	Dir string
	// OnWrite, if set, sees each write just before Codex does it, with the turn that it names.
	OnWrite func(client *Conn, method string, thread *Thread, turn string)
	// OnTurn, if set, sees the sandbox of each turn/start as its client sends it.
	OnTurn func(client *Conn, sandbox string)
	// OnAnswer, if set, sees each client's answer as it arrives, in time or not.
	OnAnswer func(ask *Ask, decision string)

	mu      sync.Mutex
	threads map[string]*Thread
	servers []*Server
	asks    []*Ask
	ids     int
}

// Thread is a stored or ephemeral thread.
type Thread struct {
	ID, ForkedFrom string
	Turns          []*Turn
	// Context is the text that the model would get, injections included.
	Context  []string
	Archived bool
	// Resumed is the length of Context when a resume last loaded it, or -1.
	Resumed int

	cwd, model        string
	ephemeral, stored bool
	subscribers       []*Conn
	loadedBy          *Server
	lock              *flock.Flock
}

// Turn is one exchange. Text is empty until Codex has taken the message in.
type Turn struct {
	ID, Text, ClientID, Reply string
	// Status is empty for a turn that runs, or whose process died.
	Status string
	input  string
	// between are the steers and the finished commands.
	between []item
	// ask is about the command that has begun, and commands counts those.
	ask      *Ask
	commands int
	// unshown is a message that its killed process wrote and did not index.
	unshown bool
}

// NewHome makes a home in an empty folder.
func NewHome(dir string) *Home {
	h := &Home{Dir: dir, threads: map[string]*Thread{}}
	for _, sub := range []string{"sessions", "archived_sessions", holder.Folder} {
		must(os.MkdirAll(filepath.Join(dir, sub), 0o700))
	}
	return h
}

// must is for the scratch folder, whose failure is no part of any simulation.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// Add stores a thread that has one finished turn for each prompt.
func (h *Home) Add(cwd string, prompts ...string) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := h.newThread(cwd, Model)
	for _, prompt := range prompts {
		h.appendTurn(t, prompt)
	}
	h.store(t)
	return t.ID
}

// RunElsewhere is a whole turn by a Codex that no host knows of. It does
// nothing to a thread that is held or archived.
func (h *Home) RunElsewhere(thread, prompt string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if t := h.threads[thread]; t != nil && t.loadedBy == nil && !t.Archived {
		t.index()
		h.appendTurn(t, prompt)
	}
}

// Unarchive is what a user does in Codex itself.
func (h *Home) Unarchive(thread string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.setArchived(h.threads[thread], false)
}

func (h *Home) setArchived(t *Thread, archived bool) {
	from := h.path(t)
	t.Archived = archived
	must(os.Rename(from, h.path(t)))
}

// Running reports whether a process is running a turn on the thread. It is for OnWrite.
func (t *Thread) Running() bool { return t.loadedBy != nil && slices.Contains(t.loadedBy.running, t) }

// idle reports whether nothing keeps the thread loaded.
func (t *Thread) idle() bool { return len(t.subscribers) == 0 && !t.Running() }

func (t *Thread) newest() *Turn { return t.Turns[len(t.Turns)-1] }

// index is what any process does as it loads a thread.
func (t *Thread) index() {
	for _, turn := range t.Turns {
		turn.unshown = false
	}
}

// Thread returns a thread for a look while nothing else runs.
func (h *Home) Thread(id string) *Thread {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.threads[id]
}

// Servers returns the Codex processes that have not exited.
func (h *Home) Servers() []*Server {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.servers)
}

// Reply is the simulated model's answer to a prompt.
func Reply(prompt string) string { return "re " + prompt }

func (h *Home) appendTurn(t *Thread, prompt string) {
	t.Turns = append(t.Turns, &Turn{ID: h.newID(), Text: prompt, Reply: Reply(prompt), Status: "completed"})
	t.Context = append(t.Context, prompt, Reply(prompt))
}

func (h *Home) newID() string {
	h.ids++
	return fmt.Sprintf("01900000-0000-7000-8000-%012x", h.ids)
}

func (h *Home) newThread(cwd, model string) *Thread {
	t := &Thread{ID: h.newID(), cwd: cwd, model: model, Resumed: -1}
	h.threads[t.ID] = t
	return t
}

func (h *Home) path(t *Thread) string {
	switch name := "rollout-2027-01-01T00-00-00-" + t.ID + ".jsonl"; {
	case t.ephemeral:
		return ""
	case t.Archived:
		return filepath.Join(h.Dir, "archived_sessions", name)
	default:
		return filepath.Join(h.Dir, "sessions", name)
	}
}

// store writes the part of a rollout that the Supervisor reads for itself.
func (h *Home) store(t *Thread) {
	if t.stored || t.ephemeral {
		return
	}
	t.stored = true
	lines := []string{
		`{"timestamp":"2027-01-01T00:00:00Z","type":"session_meta","payload":{"id":"` + t.ID + `","model_provider":"` + Provider + `"}}`,
		`{"timestamp":"2027-01-01T00:00:00Z","type":"turn_context","payload":{"model":"` + t.model + `"}}`,
	}
	must(os.WriteFile(h.path(t), []byte(strings.Join(lines, "\n")+"\n"), 0o600))
}

func (h *Home) load(t *Thread, s *Server) {
	if t.loadedBy == s {
		return
	}
	t.loadedBy = s
	if !t.ephemeral {
		t.lock = flock.New(filepath.Join(h.Dir, holder.Folder, t.ID+".lock"))
		must(t.lock.Lock())
	}
}

func (h *Home) unload(t *Thread) {
	if t.lock != nil {
		must(os.Remove(t.lock.Path()))
		must(t.lock.Close())
	}
	t.loadedBy, t.lock, t.subscribers = nil, nil, nil
	if !t.stored {
		delete(h.threads, t.ID)
	}
}

func encode(v any) []byte {
	data, err := jsonx.Marshal(v)
	must(err)
	return data
}
