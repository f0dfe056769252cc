package appserver

import (
	"cmp"
	"strings"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// The types of a thread's Status. They tell of this App Server alone: a thread
// that runs in another process is StatusNotLoaded.
const (
	StatusIdle        = "idle"
	StatusActive      = "active"
	StatusNotLoaded   = "notLoaded"
	StatusSystemError = "systemError"
)

// Status is what a thread is doing.
type Status struct {
	Type        string   `json:"type"`
	ActiveFlags []string `json:"activeFlags,omitempty"` // waitingOnApproval, waitingOnUserInput
}

// Source is the kind of program that began a thread. A custom source is its own name.
type Source string

// The common sources.
const (
	SourceCLI      Source = "cli"
	SourceVSCode   Source = "vscode"
	SourceAtlas    Source = "atlas"
	SourceChatGPT  Source = "chatgpt"
	SourceExec     Source = "exec"
	SourceSubAgent Source = "subAgent"
)

// Interactive reports whether a person began the thread, as Codex's default list judges it.
func (s Source) Interactive() bool {
	return s == SourceCLI || s == SourceVSCode || s == SourceAtlas || s == SourceChatGPT
}

// Thread describes a thread, without its turns. What Codex leaves null is zero.
type Thread struct {
	ID, SessionID string
	Name          string
	Preview       string // the first prompt; a list drops it unless asked
	HasPreview    bool
	Cwd           string
	Path          string // the rollout; it can change, and may not exist yet
	Ephemeral     bool
	Status        Status

	CreatedAt, UpdatedAt, RecencyAt int64 // Unix seconds

	Source                       Source
	ThreadSource                 string
	ModelProvider, Model         string
	Effort                       string // of reasoning
	CLIVersion, Originator       string
	GitBranch                    string
	ForkedFromID, ParentThreadID string
	HistoryMode                  string
}

// Archived reports whether the rollout is in Codex's archive, which is the only sign that a read gives.
func (t Thread) Archived() bool {
	path := "/" + strings.ReplaceAll(t.Path, `\`, "/")
	return strings.LastIndex(path, "/archived_sessions/") > strings.LastIndex(path, "/sessions/")
}

// scanThread reads a thread. It shares the texts that equal those of like, the row before it.
func scanThread(s *jsonx.Scanner, like *Thread, keepPreview bool) (t Thread) {
	var spawnedBy string
	for name := range s.Members() {
		switch string(name) {
		case "id":
			t.ID = s.Text()
		case "sessionId":
			t.SessionID = s.TextLike(t.ID)
		case "name":
			t.Name = s.Text()
		case "preview":
			if keepPreview {
				t.Preview = s.Text()
				t.HasPreview = t.Preview != ""
			} else {
				t.HasPreview = s.Peek() == '"' && len(s.Raw()) > len(`""`)
			}
		case "cwd":
			t.Cwd = s.TextLike(like.Cwd)
		case "path":
			t.Path = s.Text()
		case "ephemeral":
			t.Ephemeral = s.Bool()
		case "status":
			t.Status = scanStatus(s)
		case "createdAt":
			t.CreatedAt = s.Int()
		case "updatedAt":
			t.UpdatedAt = s.Int()
		case "recencyAt":
			t.RecencyAt = s.Int()
		case "source":
			t.Source, spawnedBy = scanSource(s, like.Source)
		case "threadSource":
			t.ThreadSource = s.TextLike(like.ThreadSource)
		case "modelProvider":
			t.ModelProvider = s.TextLike(like.ModelProvider)
		case "reasoningEffort":
			t.Effort = s.TextLike(like.Effort)
		case "model":
			t.Model = s.TextLike(like.Model)
		case "cliVersion":
			t.CLIVersion = s.TextLike(like.CLIVersion)
		case "originator":
			t.Originator = s.TextLike(like.Originator)
		case "gitInfo":
			t.GitBranch = textAt(s, "branch")
		case "forkedFromId":
			t.ForkedFromID = s.Text()
		case "parentThreadId":
			t.ParentThreadID = s.Text()
		case "historyMode":
			t.HistoryMode = s.TextLike(like.HistoryMode)
		}
	}
	t.ParentThreadID = cmp.Or(t.ParentThreadID, spawnedBy)
	return t
}

func scanStatus(s *jsonx.Scanner) (status Status) {
	for name := range s.Members() {
		switch string(name) {
		case "type":
			status.Type = s.TextLike(StatusNotLoaded)
		case "activeFlags":
			for range s.Elements() {
				status.ActiveFlags = append(status.ActiveFlags, s.Text())
			}
		}
	}
	return status
}

func scanSource(s *jsonx.Scanner, like Source) (source Source, spawnedBy string) {
	if s.Peek() != '{' {
		return Source(s.TextLike(string(like))), ""
	}
	for name := range s.Members() {
		if string(name) == "custom" {
			source = Source(s.Text())
		} else {
			source, spawnedBy = Source(name), textAt(s, "thread_spawn", "parent_thread_id")
		}
	}
	return source, spawnedBy
}

// textAt reads a value and returns the string at path inside it.
func textAt(s *jsonx.Scanner, path ...string) (text string) {
	if len(path) == 0 {
		return s.Text()
	}
	for name := range s.Members() {
		if string(name) == path[0] {
			text = textAt(s, path[1:]...)
		}
	}
	return text
}
