package agenttools

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/toolinput"
	"github.com/codexsup/go-sdk/model"
)

const defaultThreadsPage = 20

// threadsCall is a call of [ToolThreads], on the calling Chat's Codex home if
// the Chat is locked, and otherwise on the supervision home.
type threadsCall struct {
	*visit
	in    toolinput.Threads
	chat  store.Chat
	agent *homes.Agent
	host  homes.Host
}

var threadActions = map[string]struct {
	takes  []string
	writes bool
	run    func(threadsCall) (any, error)
}{
	"list":      {[]string{"archived", "cursor", "limit", "search"}, false, threadsCall.list},
	"read":      {[]string{"thread_id", "include_turns"}, false, threadsCall.readOne},
	"fork":      {[]string{"thread_id", "attach"}, true, threadsCall.fork},
	"rename":    {[]string{"thread_id", "name"}, true, threadsCall.rename},
	"archive":   {[]string{"thread_id", "confirm"}, true, threadsCall.archive},
	"unarchive": {[]string{"thread_id"}, true, threadsCall.unarchive},
}

// ThreadActionNames are the values of the member "action".
func ThreadActionNames() []string { return slices.Sorted(maps.Keys(threadActions)) }

func (r *toolRun) threads(in toolinput.Threads) (any, error) {
	action, known := threadActions[in.Action]
	if !known {
		return nil, api.ErrInvalidArgument.Errorf("action %.80q is none of %s", in.Action, strings.Join(ThreadActionNames(), ", "))
	}
	// Codex's search matches transcript text, which it would give away guess by guess.
	r.write, r.raw = action.writes, in.IncludeTurns || in.Search != "" || r.settings().AllowRawTranscripts
	err := cmp.Or(checkMembers(in, action.takes), r.allowed())
	if err == nil && in.Action != "list" {
		in.ThreadID, err = threadInput(in.ThreadID)
	}
	if err != nil {
		return nil, err
	}
	c := threadsCall{in: in}
	if c.chat, c.agent, err = r.calling(); err != nil {
		return nil, err
	}
	own := slices.IndexFunc(c.agent.Hosts, func(h homes.Host) bool { return c.chat.Locked && h.Route() == c.chat.Route })
	c.host = c.agent.Hosts[max(own, 0)]
	if c.visit, err = r.visit(r.ctx, homes.HomeEndpoint(c.host.Home)); err != nil {
		return nil, err
	}
	defer c.leave()
	return action.run(c)
}

func (c threadsCall) list() (any, error) {
	limit, err := countInput("limit", c.in.Limit, defaultThreadsPage, toolinput.MaxThreadsPage)
	if err != nil {
		return nil, err
	}
	if max(len(c.in.Search), len(c.in.Cursor)) > target.MaxQueryText {
		return nil, api.ErrInvalidArgument.Errorf("a search or cursor is at most %d bytes", target.MaxQueryText)
	}
	if err := c.ready(); err != nil {
		return nil, err
	}
	page, err := c.host.Catalog.Native(c.ctx, c.reader.Conn, c.host.Files(c.reader.Conn), appserver.ListParams{
		Archived: c.in.Archived, Cursor: c.in.Cursor, Limit: limit, SearchTerm: c.in.Search, KeepPreview: c.raw,
	})
	// A private Codex's reader has nothing loaded, and so knows no status.
	var loaded []appserver.Thread
	if err == nil && !c.host.Shared() {
		loaded, err = c.loaded(c.ctx)
	}
	if err != nil {
		return nil, explain.Native(err, "")
	}
	result := struct {
		Data       []toolThread `json:"data"`
		NextCursor *string      `json:"nextCursor"`
	}{}
	if page.NextCursor != "" {
		result.NextCursor = &page.NextCursor
	}
	for _, thread := range page.Threads {
		if i := slices.IndexFunc(loaded, func(t appserver.Thread) bool { return t.ID == thread.ID }); i >= 0 {
			thread.Status = loaded[i].Status
		}
		result.Data = append(result.Data, c.show(thread))
	}
	return result, nil
}

func (c threadsCall) readOne() (any, error) {
	thread, err := c.find(c.ctx, c.in.ThreadID)
	if err != nil {
		return nil, err
	}
	return c.read(thread, c.in.IncludeTurns)
}

type actionReport struct {
	Action      string   `json:"action"`
	ThreadID    string   `json:"threadId"`
	Name        string   `json:"name,omitzero"`
	Descendants []string `json:"descendants,omitempty"`
}

func (c threadsCall) rename() (any, error) {
	id, name := c.in.ThreadID, strings.TrimSpace(c.in.Name)
	if name == "" {
		return nil, api.ErrInvalidArgument.Errorf("rename needs a name")
	}
	if err := records.CheckLabels(&name); err != nil {
		return nil, err
	}
	o := c.gated().OnThread(c.ctx, model.Rename, c.target(id))
	o.Name = name
	return actionReport{Action: "rename", ThreadID: id, Name: name}, o.Run()
}

func (c threadsCall) archive() (any, error) {
	switch {
	case c.chat.Locked && c.chat.Thread == c.in.ThreadID:
		return nil, api.ErrChatLocked.Errorf("this Chat is locked to thread %s, and cannot archive it", c.in.ThreadID)
	case !c.in.Confirm:
		return nil, api.ErrConfirmationRequired.Errorf("make sure that no other Codex client is using the thread, and then pass confirm: true")
	}
	ref := api.Ref{Agent: c.agent.Name, HostID: c.host.ID, ThreadID: c.in.ThreadID}
	archived, err := c.gated().Archive(c.ctx, ref, api.ArchiveOptions{ConfirmNoOtherRunner: true})
	return actionReport{Action: "archive", ThreadID: archived.ThreadID, Descendants: archived.Descendants}, err
}

func (c threadsCall) unarchive() (any, error) {
	o := c.gated().OnThread(c.ctx, model.Unarchive, c.target(c.in.ThreadID))
	err := o.Run()
	return threadReply{c.show(o.Seen())}, err
}

func (c threadsCall) target(thread string) target.Target {
	return target.Target{Agent: c.agent, Home: c.host.Home, Thread: thread}
}
