package nodecmd

import (
	"cmp"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// MaxPage is the most turns in a [TurnPage], and the most items in an [ItemPage].
const MaxPage = 50

// maxItems bounds the items of all the turns of a page.
const maxItems = 200_000

// PageParams selects a page of a thread, newest first.
type PageParams struct {
	AgentID  string `json:"agentId,omitzero"`
	ThreadID string `json:"threadId"`
	Cursor   string `json:"cursor,omitzero"`
	// Limit is 1 to [MaxPage], or 0 for 20.
	Limit int `json:"limit,omitzero"`
	// SourceHomeID is that of a [ThreadPage]. A node that now offers another home refuses.
	SourceHomeID string `json:"sourceHomeId,omitzero"`
}

func (p *PageParams) decode(data []byte) error { return decodeClosed(data, p) }

func (p *PageParams) check() error {
	return cmp.Or(
		optional("agentId", &p.AgentID, maxID), required("threadId", &p.ThreadID, maxID),
		optional("cursor", &p.Cursor, maxCursor), pageSize(&p.Limit, 20, MaxPage), checkHome(&p.SourceHomeID),
	)
}

// TurnPage is a page of native turns, newest first.
type TurnPage struct {
	Turns           []appserver.Turn `json:"data"`
	NextCursor      string           `json:"nextCursor,omitzero"`
	BackwardsCursor string           `json:"backwardsCursor,omitzero"`
	// Name is the thread's title. It comes only from a codexsup node.
	Name string `json:"name,omitzero"`
}

func (p *TurnPage) decode(data []byte) error {
	s, items := jsonx.Scan(data), 0
	err := checkList(s, "data", MaxPage, func() error {
		return checkList(s, "items", maxItems-items, func() error {
			items++
			return nil
		})
	})
	if err != nil {
		return err
	}
	return jsonx.Unmarshal(data, p)
}

func (p *TurnPage) check() error {
	if len(p.Turns) > MaxPage {
		return invalid("data has over %d entries", MaxPage)
	}
	p.Name = fit(p.Name, maxLabel)
	err := cmp.Or(optional("nextCursor", &p.NextCursor, maxCursor), optional("backwardsCursor", &p.BackwardsCursor, maxCursor))
	for _, turn := range p.Turns {
		err = cmp.Or(err, within("a turn's id", turn.ID, maxID), within("a turn's status", turn.Status, maxStatus))
		for _, item := range turn.Items {
			err = cmp.Or(err, within("an item's id", item.ID, maxID), within("an item's type", item.Type, maxID))
		}
	}
	return err
}
