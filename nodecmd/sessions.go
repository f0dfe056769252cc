package nodecmd

import (
	"cmp"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// SessionsParams selects the newest threads of a node.
type SessionsParams struct {
	// Limit is brought into 1 to [MaxPage]; 0 means 10.
	Limit int `json:"limit,omitzero"`
	// Filter is a part of a thread's id, title or folder.
	Filter string `json:"filter,omitzero"`
}

func (p *SessionsParams) decode(data []byte) error { return jsonx.Unmarshal(data, p) }

func (p *SessionsParams) check() error {
	p.Limit = min(max(cmp.Or(p.Limit, 10), 1), MaxPage)
	return optional("filter", &p.Filter, maxPath)
}

// Sessions is the reply to [SessionsList]. It has no members for the Codex
// home, rollout path and last message that an OpenClaw node sends.
type Sessions struct {
	Sessions []Session `json:"sessions"`
}

// Session is one of [Sessions].
type Session struct {
	SessionID string `json:"sessionId"`
	// UpdatedAt is in RFC 3339 form.
	UpdatedAt string `json:"updatedAt,omitzero"`
	Cwd       string `json:"cwd,omitzero"`
}

func (p *Sessions) decode(data []byte) error {
	if err := checkList(jsonx.Scan(data), "sessions", MaxPage, nil); err != nil {
		return err
	}
	return jsonx.Unmarshal(data, p)
}

func (p *Sessions) check() (err error) {
	if len(p.Sessions) > MaxPage {
		return invalid("sessions has over %d entries", MaxPage)
	}
	for i := range p.Sessions {
		s := &p.Sessions[i]
		err = cmp.Or(err, required("sessionId", &s.SessionID, maxID), within("updatedAt", s.UpdatedAt, maxStatus), within("cwd", s.Cwd, maxPath))
	}
	return err
}
