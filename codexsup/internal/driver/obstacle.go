package driver

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/model"
)

// Inspector finds what keeps Chats from running, without asking Codex. It reads
// the names of a home's rollouts at most once, so it serves one call.
type Inspector struct {
	s *Driver
	// archived says, for each home that was read, which of its threads are.
	archived map[string]map[string]bool
}

// Inspector returns one that has read nothing yet.
func (s *Driver) Inspector() *Inspector { return &Inspector{s, map[string]map[string]bool{}} }

// Obstacle is the error that a Send would get now, or nil. Dead means that what
// the Chat needs is gone, where other obstacles can be mended.
func (i *Inspector) Obstacle(chat store.Chat) (obstacle *api.Error, dead bool) {
	setup := i.s.Homes.Current()
	if _, err := setup.Agent(chat.Agent); err != nil {
		return api.ErrInvalidArgument.Errorf("the Chat's agent %q is not configured now; add it again, or close the Chat", chat.Agent).Then(api.StepClose, chat.Key), false
	}
	if chat.Locked && setup.Supervision == api.Off {
		return explain.Refusal(model.SwitchedOff, chat.Key), false
	}
	if chat.Route.Remote() {
		return i.onNode(chat)
	}
	h, err := setup.Home(chat.Route)
	switch {
	case err != nil:
		return new(*api.AsError(err)).Then(api.StepClose, chat.Key), false
	case h.Dir == "":
		return nil, false
	}
	if reason := i.absence(h, chat); reason != "" {
		return explain.LostThread(reason, chat.Chat), reason == model.NoThread
	}
	if !homes.IsDir(chat.Cwd) {
		return explain.LostFolder(chat.Key, chat.Cwd), false
	}
	return nil, false
}

func (i *Inspector) onNode(chat store.Chat) (obstacle *api.Error, dead bool) {
	_, err := i.s.Nodes.Continuable(chat.Route)
	switch {
	case err == nil:
		return nil, false
	case !errors.Is(err, api.ErrNotFound):
		return api.AsError(err), false
	case i.s.Nodes.Link == nil:
		return api.ErrUnavailable.Errorf("the Chat runs on a paired node, which only a Gateway can reach; start that, or close the Chat").Lasting(), false
	}
	return api.ErrNotFound.Errorf("the Chat's node is not paired any more; pair it again, or close the Chat with `/codex close`").Then(api.StepClose, chat.Key), true
}

// absence says whether the thread that the next turn needs is archived or gone.
func (i *Inspector) absence(h *homes.Home, chat store.Chat) model.Reason {
	thread, path := chat.Thread, chat.Rollout
	if thread == "" {
		thread, path = chat.Source, chat.Origin.Path
	}
	// A Unix socket's server may keep its threads in another folder.
	if thread == "" || h.Shared() || stampOf(path) != "" {
		return ""
	}
	archived := i.archived[h.Dir]
	if archived == nil {
		archived = map[string]bool{}
		for _, folder := range []string{catalog.Archive, catalog.Sessions} {
			for file := range catalog.Files(filepath.Join(h.Dir, folder)) {
				archived[file.ID()] = folder == catalog.Archive
			}
		}
		i.archived[h.Dir] = archived
	}
	switch isArchived, found := archived[thread]; {
	case !found:
		return model.NoThread
	case isArchived:
		return model.ThreadArchived
	}
	return ""
}

// blameObstacle puts a failure of the operation in the words that its Chat shows.
func (o *operation) blameObstacle(err *api.Error) *api.Error {
	if o.Req.Key == "" || !o.Req.Verb.Traits().Plans || o.run.started() {
		return err
	}
	if err.Is(api.ErrUnavailable) && !explain.Cancelled(err) || err.Is(api.ErrNotFound) && err.Next != nil && err.Next.Action != api.StepHistory {
		if obstacle, _ := o.s.Inspector().Obstacle(o.Chat); obstacle != nil {
			return obstacle.Because(errors.Unwrap(err))
		}
	}
	if err.Next != nil && err.Next.Action == api.StepClose {
		err.Next.Target = o.Req.Key
	}
	return err
}

// AskAbout is Obstacle for what only Codex can tell. It asks only where the
// rollouts cannot be seen, or where reading the thread has ended in trouble.
func (s *Driver) AskAbout(ctx context.Context, chat store.Chat, trouble error) (obstacle *api.Error, dead bool) {
	thread := cmp.Or(chat.Thread, chat.Source)
	h, err := s.Homes.Current().Home(chat.Route)
	if err != nil || thread == "" || trouble == nil && !h.Shared() {
		return nil, false
	}
	lease, err := h.Read(ctx)
	if err != nil {
		return nil, false
	}
	defer lease.Release()
	switch seen, err := h.ReadThread(ctx, lease.Conn, thread); {
	case errors.Is(err, appserver.ErrNoThread):
		return explain.LostThread(model.NoThread, chat.Chat), true
	case seen.Archived():
		return explain.LostThread(model.ThreadArchived, chat.Chat), false
	case errors.As(err, &obstacle) && !obstacle.Retryable:
		return obstacle, false
	}
	return nil, false
}

// HolderOf names another Codex that has the Chat's thread open, where that can be seen.
func (s *Driver) HolderOf(chat store.Chat) *api.Holder {
	h, err := s.Homes.Current().Home(chat.Route)
	if err != nil || chat.Thread == "" || s.Loaded.get(model.Place{Host: chat.Route.Host, Thread: chat.Thread}) != nil {
		return nil
	}
	if lock := holder.Of(h.Dir, chat.Thread); lock.PID != 0 {
		return &api.Holder{PID: lock.PID, Program: lock.Program}
	}
	return nil
}
