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
