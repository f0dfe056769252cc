package gateway

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/textx"
)

// sessionRow is a Chat as OpenClaw lists it.
type sessionRow struct {
	Key         string `json:"key"`
	Kind        string `json:"kind"`
	SessionID   string `json:"sessionId"`
	Agent       string `json:"agentId"`
	Label       string `json:"label,omitzero"`
	DisplayName string `json:"displayName,omitzero"`
	UpdatedAt   int64  `json:"updatedAt"`
	Model       string `json:"model,omitzero"`
	Locked      bool   `json:"modelSelectionLocked"`
	Running     bool   `json:"hasActiveRun"`
}

func rowOf(chat codexsup.Chat) sessionRow {
	return sessionRow{
		Key: chat.Key, Kind: "direct", SessionID: sessionID(chat), Agent: chat.Agent, Label: chat.Title, DisplayName: chat.Title,
		UpdatedAt: chat.UpdatedAt, Model: chat.Model, Locked: chat.Locked, Running: chat.Busy,
	}
}

// sessionID stands in for the second name that each of OpenClaw's sessions has.
func sessionID(chat codexsup.Chat) string { return hashToken(chat.Key)[:32] }

type sessionsListParams struct {
	Limit  int    `json:"limit"`
	Offset int    `json:"offset"`
	Agent  string `json:"agentId"`
	Search string `json:"search"`
	// Archived is true, false or "all". No Chat is archived.
	Archived jsonx.Raw `json:"archived"`
}

type sessionsListResult struct {
	Time       int64        `json:"ts"`
	Count      int          `json:"count"`
	TotalCount int          `json:"totalCount"`
	HasMore    bool         `json:"hasMore"`
	Defaults   none         `json:"defaults"`
	Sessions   []sessionRow `json:"sessions"`
}

var _ = reading("sessions.list", func(ctx context.Context, c *call, p sessionsListParams) (sessionsListResult, error) {
	if p.Limit < 0 || p.Offset < 0 {
		return sessionsListResult{}, codexsup.ErrInvalidArgument.Errorf("the limit and the offset are not negative")
	}
	chats, err := c.sup.Chats(ctx)
	search := textx.Fold(p.Search)
	chats = slices.DeleteFunc(chats, func(chat codexsup.Chat) bool {
		return p.Archived.Kind() == 't' || p.Agent != "" && p.Agent != chat.Agent || !strings.Contains(textx.Fold(chat.Title+"\n"+chat.Key), search)
	})
	rest := chats[min(p.Offset, len(chats)):]
	page := rest[:min(cmp.Or(p.Limit, len(rest)), len(rest))]
	result := sessionsListResult{Time: time.Now().UnixMilli(), Count: len(page), TotalCount: len(chats), HasMore: len(page) < len(rest)}
	for _, chat := range page {
		result.Sessions = append(result.Sessions, rowOf(chat))
	}
	return result, err
}).leniently()

// setting is a member of a patch: absent, a string, or null to clear it.
type setting struct{ value *string }

// UnmarshalJSON is what lets a null differ from a member that is not there.
func (s *setting) UnmarshalJSON(data []byte) error {
	s.value = new("")
	return jsonx.Unmarshal(data, s.value)
}

type sessionsPatchParams struct {
	Key     string  `json:"key"`
	Agent   string  `json:"agentId"`
	Label   setting `json:"label"`
	Model   setting `json:"model"`
	Runtime setting `json:"agentRuntime"`
}

type sessionResult struct {
	done
	Key   string      `json:"key"`
	Entry *sessionRow `json:"entry,omitzero"`
}

var _ = writing("sessions.patch", func(ctx context.Context, c *call, p sessionsPatchParams) (sessionResult, error) {
	if p.Runtime.value != nil {
		// Naming a runtime is under the lock as naming a model is. A Chat that would
		// take the model is not given it, since another caller may just have chosen one.
		chat, err := c.sup.Patch(ctx, p.Key, codexsup.ChatPatch{})
		if err == nil && chat.Locked && chat.Mode == "" {
			_, err = c.sup.Patch(ctx, p.Key, codexsup.ChatPatch{Model: &chat.Model})
		}
		if err == nil && cmp.Or(*p.Runtime.value, catalogID) != catalogID {
			err = codexsup.ErrInvalidArgument.Errorf("every Chat here runs on Codex")
		}
		if err != nil {
			return sessionResult{}, err
		}
	}
	chat, err := c.sup.Patch(ctx, p.Key, codexsup.ChatPatch{Title: p.Label.value, Model: p.Model.value})
	return sessionResult{done{true}, p.Key, new(rowOf(chat))}, err
})

type sessionParams struct {
	Key          string `json:"key"`
	ArchivedOnly bool   `json:"archivedOnly"`
}

var _ = writing("sessions.reset", func(ctx context.Context, c *call, p sessionParams) (sessionResult, error) {
	return sessionResult{done: done{true}, Key: p.Key}, c.sup.Reset(ctx, p.Key)
}).leniently()

type sessionsDeleteResult struct {
	sessionResult
	Deleted  bool     `json:"deleted"`
	Archived []string `json:"archived"`
}

var _ = writing("sessions.delete", func(ctx context.Context, c *call, p sessionParams) (sessionsDeleteResult, error) {
	if p.ArchivedOnly {
		return sessionsDeleteResult{}, codexsup.ErrIneligible.Errorf("no Chat here is archived, so archivedOnly deletes none")
	}
	return sessionsDeleteResult{sessionResult: sessionResult{done: done{true}, Key: p.Key}, Deleted: true}, c.sup.Delete(ctx, p.Key)
}).leniently()
