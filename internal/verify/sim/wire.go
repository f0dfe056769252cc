package sim

import (
	"slices"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// params has the members of every method that is simulated.
type params struct {
	ThreadID       string  `json:"threadId"`
	TurnID         string  `json:"turnId"`
	ExpectedTurnID string  `json:"expectedTurnId"`
	BeforeTurnID   string  `json:"beforeTurnId"`
	ClientID       string  `json:"clientUserMessageId"`
	Cwd            string  `json:"cwd"`
	Model          string  `json:"model"`
	Ephemeral      bool    `json:"ephemeral"`
	Cursor         string  `json:"cursor"`
	Limit          int     `json:"limit"`
	Input          []part  `json:"input"`
	Items          []item  `json:"items"`
	Sandbox        part    `json:"sandboxPolicy"`
	Provider       string  `json:"modelProvider"`
	Page           *params `json:"initialTurnsPage"`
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
	ThreadID  string    `json:"threadId"`
	TurnID    string    `json:"turnId,omitzero"`
	Turn      *wireTurn `json:"turn,omitzero"`
	Item      *item     `json:"item,omitzero"`
	Status    *part     `json:"status,omitzero"`
	ItemID    string    `json:"itemId,omitzero"`
	Command   string    `json:"command,omitzero"`
	RequestID *int      `json:"requestId,omitzero"`
}

// message is a notification from Codex, or with an ID its request.
type message struct {
	ID     jsonx.Raw `json:"id,omitzero"`
	Method string    `json:"method"`
	Params event     `json:"params"`
}

// notify tells the thread's subscribers.
func (t *Thread) notify(method string, e event) {
	e.ThreadID = t.ID
	for _, c := range t.subscribers {
		c.send(message{Method: method, Params: e})
	}
}

// announce tells every client.
func (s *Server) announce(method string, e event) {
	for _, c := range s.conns {
		c.send(message{Method: method, Params: e})
	}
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
	Command  string `json:"command,omitzero"`
	Status   string `json:"status,omitzero"`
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
	w.Items = append(w.Items, t.between...)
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
	Page     *turnPage  `json:"initialTurnsPage,omitzero"`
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
	return threadResult{Thread: w, Model: t.model, Provider: Provider}
}

type turnPage struct {
	Data       []wireTurn `json:"data"`
	NextCursor string     `json:"nextCursor,omitzero"`
}
