package nodecmd

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// How long a resumed turn may take when its Gateway does not say, and at most.
const (
	DefaultResumeTimeout = 20 * time.Minute
	MaxResumeTimeout     = time.Hour
)

// maxPrompt is Codex's limit of characters, each of which may be two code units.
const maxPrompt = 2 << 20

// sessionID cannot be read as a flag.
var sessionID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$`)

// ResumeParams asks for one turn of `codex exec resume`.
type ResumeParams struct {
	// SessionID is the thread's id.
	SessionID string `json:"sessionId"`
	Prompt    string `json:"prompt"`
	// Cwd is where an OpenClaw node runs the turn. A codexsup node ignores it,
	// and takes the thread's own folder.
	Cwd string `json:"cwd,omitzero"`
	// TimeoutMs is cut to [MaxResumeTimeout]; 0 means [DefaultResumeTimeout].
	TimeoutMs int64 `json:"timeoutMs,omitzero"`
	// SourceHomeID is as in [PageParams]. An OpenClaw node runs the turn in its
	// catalog's home only if AgentID is set too.
	SourceHomeID string `json:"sourceHomeId,omitzero"`
	AgentID      string `json:"agentId,omitzero"`
}

// Timeout is TimeoutMs as a duration.
func (p ResumeParams) Timeout() time.Duration { return time.Duration(p.TimeoutMs) * time.Millisecond }

func (p *ResumeParams) decode(data []byte) error { return jsonx.Unmarshal(data, p) }

func (p *ResumeParams) check() error {
	if p.TimeoutMs <= 0 {
		p.TimeoutMs = DefaultResumeTimeout.Milliseconds()
	}
	p.TimeoutMs = min(p.TimeoutMs, MaxResumeTimeout.Milliseconds())
	if p.SessionID = strings.TrimSpace(p.SessionID); !sessionID.MatchString(p.SessionID) {
		return invalid("sessionId is not a thread's id")
	}
	return cmp.Or(checkPrompt(p.Prompt), optional("cwd", &p.Cwd, maxPath), checkHome(&p.SourceHomeID), optional("agentId", &p.AgentID, maxID))
}

// checkPrompt does not trim, since the space around a prompt can be indentation.
func checkPrompt(prompt string) error {
	if strings.TrimSpace(prompt) == "" {
		return invalid("prompt is missing")
	}
	return within("prompt", prompt, maxPrompt)
}

// Resumed is the end of a turn that completed.
type Resumed struct {
	// OK must be true.
	OK        bool   `json:"ok"`
	SessionID string `json:"sessionId"`
	// Text is the assistant's last message.
	Text string `json:"text"`
}

func (r *Resumed) decode(data []byte) error {
	s := jsonx.Scan(data)
	for name := range s.Members() {
		if string(name) == "text" && s.Peek() == '"' {
			return jsonx.Unmarshal(data, r)
		}
	}
	return invalid("text is missing")
}

func (r *Resumed) check() error {
	if !r.OK {
		return invalid("ok is not true")
	}
	return required("sessionId", &r.SessionID, maxID)
}
