package doctor

import (
	"context"
	"fmt"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/store"
)

// maxStuck bounds the Chats that get a finding each. One lost home may have hundreds.
const maxStuck = 20

// checkChats reports the Chats that cannot run, in the words that they show and
// that a Send gets. With a thread, it looks only at the Chats that use that.
func (s *Doctor) checkChats(ctx context.Context, d *report, thread string) {
	chats, err := s.Chats(ctx)
	if err != nil {
		return // checkStore says why.
	}
	if thread != "" {
		chats = slices.DeleteFunc(chats, func(c api.Chat) bool { return c.ThreadID != thread && c.SourceThreadID != thread })
	}
	// Only the latest turn of all says anything about the present login.
	var latest api.Chat
	for _, chat := range chats {
		if chat.Last != nil && (latest.Last == nil || chat.Last.At > latest.Last.At) {
			latest = chat
		}
	}
	if latest.Last != nil && appserver.LoginRefused(latest.Last.Failure) {
		d.warn("login", "Log in again in that Chat's Codex home, unless you have since. The next turn uses the new login.",
			"The model's provider refused the login in the latest turn of the Chat %s", latest.Key)
	}

	s.checkProviders(ctx, d, chats)
	stuck := slices.DeleteFunc(chats, func(c api.Chat) bool { return c.Cause == "" })
	for _, chat := range stuck[:min(len(stuck), maxStuck)] {
		// With no step, the cause passes by itself or was chosen, as a node asleep or a switch.
		severity := api.SeverityWarning
		if chat.Next != nil {
			severity = api.SeverityError
		}
		d.add(severity, "chat", chat.Cause, fmt.Sprintf("The Chat %s is %s%s", chat.Key, chat.State, s.lostHome(ctx, chat.Key)))
		d.Findings[len(d.Findings)-1].Next = chat.Next
	}
	if len(stuck) > maxStuck {
		d.warn("chat", "The list of Chats says why.", "%d more Chats cannot run", len(stuck)-maxStuck)
		d.then(api.StepListChats, "")
	}
}

// checkProviders only warns, since a thread that is loaded keeps its provider.
func (s *Doctor) checkProviders(ctx context.Context, d *report, chats []api.Chat) {
	known, found := map[*homes.Home][]string{}, 0
	for _, chat := range chats {
		if chat.Cause != "" || chat.ThreadID == "" || found == maxStuck {
			continue
		}
		record, err := s.Store.Chat(ctx, chat.Key)
		if err != nil {
			continue
		}
		h, err := s.Homes.Current().Home(record.Route)
		if err != nil {
			continue
		}
		if _, asked := known[h]; !asked {
			known[h] = providersOf(ctx, h)
		}
		if chat.Provider == "" {
			chat.Provider = providerOf(ctx, h, chat.ThreadID)
		}
		if known[h] != nil && chat.Provider != "" && !slices.Contains(known[h], chat.Provider) {
			found++
			d.warn("chat", "Restore that provider in Codex's config.toml, or close the Chat.",
				"The Chat %s runs on the model provider %q, which is not configured now", chat.Key, chat.Provider)
			d.then(api.StepClose, chat.Key)
		}
	}
}

// providersOf is nil if Codex cannot be asked, of which checkHome tells.
func providersOf(ctx context.Context, h *homes.Home) []string {
	lease, err := h.Read(ctx)
	if err != nil {
		return nil
	}
	defer lease.Release()
	if providers, err := lease.Providers(ctx); err == nil {
		return providers
	}
	return nil
}

// providerOf is for a Chat that has noted no turn, such as a new fork.
func providerOf(ctx context.Context, h *homes.Home, id string) string {
	lease, err := h.Read(ctx)
	if err != nil {
		return ""
	}
	defer lease.Release()
	thread, _ := lease.ReadThread(ctx, id)
	return thread.ModelProvider
}

// lostHome says where a Chat's home was, which no error may tell, if it is gone.
func (s *Doctor) lostHome(ctx context.Context, key string) string {
	chat, err := s.Store.Chat(ctx, key)
	if err != nil || chat.Route.Remote() {
		return ""
	}
	if h, err := s.Homes.Current().Home(chat.Route); err == nil && (h.Dir == "" || homes.IsDir(h.Dir)) {
		return ""
	}
	var path string
	_ = s.Store.Read(ctx, func(r store.Reader) (err error) { // The finding stands without the path.
		path, err = homes.LastSeen(r, chat.Route.Host)
		return err
	})
	if path == "" {
		return ""
	}
	return "; its Codex home was last seen at " + path
}
