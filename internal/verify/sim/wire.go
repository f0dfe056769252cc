package sim

import (
	"slices"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// params has the members of every method that is simulated.
type params struct {
	ThreadID       string `json:"threadId"`
	TurnID         string `json:"turnId"`
	ExpectedTurnID string `json:"expectedTurnId"`
	BeforeTurnID   string `json:"beforeTurnId"`
	ClientID       string `json:"clientUserMessageId"`
	Cwd            string `json:"cwd"`
	Model          string `json:"model"`
	Ephemeral      bool   `json:"ephemeral"`
	Cursor         string `json:"cursor"`
	Limit          int    `json:"limit"`
	Input          []part `json:"input"`
	Items          []item `json:"items"`
	Sandbox        part   `json:"sandboxPolicy"`
}

type reply struct {
	ID     jsonx.Raw `json:"id"`
	Result any       `json:"result,omitzero"`
	Error  *fault    `json:"error,omitzero"`
}

type fault struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

type event struct {
	ThreadID string    `json:"threadId"`
	TurnID   string    `json:"turnId,omitzero"`
	Turn     *wireTurn `json:"turn,omitzero"`
	Item     *item     `json:"item,omitzero"`
}

func (s *Server) notify(method string, e event) {
	s.send(struct {
		Method string `json:"method"`
		Params event  `json:"params"`
	}{method, e})
}

type part struct {
	Type string `json:"type"`
	Text string `json:"text,omitzero"`
}

type item struct {
	Type     string `json:"type"`
	ID       string `json:"id"`
	ClientID string `json:"clientId,omitzero"`
	Content  []part `json:"content,omitzero"`
	Text     string `json:"text,omitzero"`
}

type wireTurn struct {
	ID          string `json:"id"`
	Status      string `json:"status"`
	CompletedAt int64  `json:"completedAt,omitzero"`
	Items       []item `json:"items"`
}

// wire shows an unfinished turn as running only to the process that runs it.
func (t *Turn) wire(runningHere bool) wireTurn {
	w := wireTurn{ID: t.ID, Status: t.Status, CompletedAt: 1}
	if t.Status == "" {
		w.Status, w.CompletedAt = "interrupted", 0
	}
	if runningHere {
		w.Status = "inProgress"
	}
	if t.Text != "" && !t.unshown {
		w.Items = append(w.Items, item{Type: "userMessage", ID: t.ID + "-u", ClientID: t.ClientID, Content: []part{{"text", t.Text}}})
	}
	w.Items = append(w.Items, t.steers...)
	if t.Reply != "" {
		w.Items = append(w.Items, item{Type: "agentMessage", ID: t.ID + "-a", Text: t.Reply})
	}
	return w
}

type wireThread struct {
	ID         string `json:"id"`
	Cwd        string `json:"cwd"`
	Path       string `json:"path,omitzero"`
	Source     string `json:"source"`
	ForkedFrom string `json:"forkedFromId,omitzero"`
	Ephemeral  bool   `json:"ephemeral"`
	Status     part   `json:"status"`
}

type threadResult struct {
	Thread   wireThread `json:"thread"`
	Model    string     `json:"model"`
	Provider string     `json:"modelProvider"`
}

func (s *Server) describe(t *Thread) threadResult {
	w := wireThread{ID: t.ID, Cwd: t.cwd, Path: s.home.path(t), Source: "cli", ForkedFrom: t.ForkedFrom, Ephemeral: t.ephemeral}
	switch {
	case slices.Contains(s.running, t):
		w.Status.Type = "active"
	case t.loadedBy == s:
		w.Status.Type = "idle"
	default:
		w.Status.Type = "notLoaded"
	}
	return threadResult{w, t.model, Provider}
}

type turnPage struct {
	Data       []wireTurn `json:"data"`
	NextCursor string     `json:"nextCursor,omitzero"`
}
