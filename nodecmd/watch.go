package nodecmd

import "github.com/codexsup/go-sdk/internal/jsonx"

// WatchParams asks a node for its catalog's changes.
type WatchParams struct {
	AgentID string `json:"agentId,omitzero"`
}

func (p *WatchParams) decode(data []byte) error { return decodeClosed(data, p) }

func (p *WatchParams) check() error { return optional("agentId", &p.AgentID, maxID) }

// Change is one line of a [Watch].
type Change struct {
	// Type is added or changed, with Row; removed, with ThreadID; or resync,
	// which also comes first.
	Type     string `json:"type"`
	ThreadID string `json:"threadId,omitzero"`
	Row      *Row   `json:"row,omitzero"`
}

func (c *Change) decode(data []byte) error {
	if len(data) > maxThreadPage/MaxRows {
		return invalid("it is larger than a row can be")
	}
	return jsonx.Unmarshal(data, c)
}

func (c *Change) check() error {
	switch {
	case c.Type == "resync":
		c.ThreadID, c.Row = "", nil
		return nil
	case c.Type == "removed":
		c.Row = nil
		return required("threadId", &c.ThreadID, maxID)
	case c.Type != "added" && c.Type != "changed" || c.Row == nil:
		return invalid("it is no change to a catalog")
	}
	err := c.Row.check()
	c.ThreadID = c.Row.ThreadID
	return err
}
