package browse

import (
	"context"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/model"
)

// ListedRow gives the row of one thread of the supervision home's catalog, with its opening.
func (s *Browser) ListedRow(ctx context.Context, ref api.Ref) (*api.Session, error) {
	t, err := s.Targets.Locate(ref)
	if err != nil {
		return nil, err
	}
	h, thread, err := s.Targets.ReadListed(ctx, ref)
	if err != nil {
		return nil, err
	}
	return s.rowOf(ctx, t.Agent, h, thread)
}

// rowOf makes the row of a thread that has just been read.
func (s *Browser) rowOf(ctx context.Context, a *homes.Agent, h *homes.Home, thread appserver.Thread) (*api.Session, error) {
	m, err := s.marks(ctx)
	if err != nil {
		return nil, err
	}
	lease, dir, err := h.ReadFiles(ctx)
	if err != nil {
		return nil, err
	}
	lease.Release()
	session := new(api.Session)
	s.rowView(a, h, m).project(catalog.NewRow(thread, holder.Of(dir, thread.ID)), session)
	if m.made[h.HomeID][thread.ID] {
		session.CanContinue, session.CanArchive = false, false
	}
	if session.Name == "" {
		session.Opening = catalog.Opening(thread.Preview)
	}
	return session, nil
}

// rowOnNode is nil for a node that cannot give one row.
func (s *Browser) rowOnNode(ctx context.Context, t target.Target) (*api.Session, error) {
	session, found := s.Nodes.Rows(ctx, t.NodeID, []string{t.Thread})[t.Thread]
	if !found {
		return nil, nil
	}
	m, err := s.marks(ctx)
	if err != nil {
		return nil, err
	}
	session.SessionKey = m.chats[model.Place{Host: t.HostID, Thread: t.Thread}].keys[t.Agent.Name]
	return &session, nil
}

// addNodeOpenings gives each untitled row of a node the start of its first prompt.
func (s *Browser) addNodeOpenings(ctx context.Context, nodeID string, sessions []api.Session) {
	var untitled []string
	for _, session := range sessions {
		if session.Name == "" {
			untitled = append(untitled, session.ThreadID)
		}
	}
	rows := s.Nodes.Rows(ctx, nodeID, untitled)
	for i, session := range sessions {
		sessions[i].Opening = rows[session.ThreadID].Opening
	}
}
