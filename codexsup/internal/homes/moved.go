package homes

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/catalog"
)

// Codex's database has the absolute path of each rollout, and Codex never
// corrects one. In a moved home it finds no thread, and in a copied one it
// writes to the original's files.

// MovedFrom returns the home's old path if Codex looks for the thread's rollout
// there in vain, and else "".
func (h *Home) MovedFrom(thread appserver.Thread) string {
	if !h.RolloutGone(thread) {
		return ""
	}
	for _, folder := range []string{catalog.Sessions, catalog.Archive} {
		const separator = string(filepath.Separator)
		at := strings.LastIndex(thread.Path, separator+folder+separator)
		if at >= 0 && !rolloutGone(filepath.Join(h.Dir, thread.Path[at:])) {
			return thread.Path[:at]
		}
	}
	return ""
}

// MovedAdvice is the way out for a home that [Home.MovedFrom] finds moved.
const MovedAdvice = "leave a link to it at its old path, or close Codex and remove the home's state_*.sqlite* files, which Codex then builds anew"

func errMoved(from string) error {
	return api.ErrUnavailable.Errorf("the Codex home was moved, and Codex still looks for its threads where it was; %s", MovedAdvice).
		Lasting().Because(fmt.Errorf("it was at %s", from))
}

// repoint corrects the paths in an agent's home.
func (h *Home) repoint(agent string) error {
	old := sqlite3.Quote(string(filepath.Separator) + filepath.Join("agents", agent, "codex-home"))
	update := fmt.Sprintf(`UPDATE threads SET rollout_path = %s || substr(rollout_path, instr(rollout_path, %s) + length(%[2]s))
		WHERE instr(rollout_path, %[2]s)`, sqlite3.Quote(h.Dir), old)
	return h.eachDatabase("state_*.sqlite", func(db *sqlite3.Conn, _ int64) error { return db.Exec(update) })
}

// moveWorkspace lets the Chats that work in their agent's workspace follow the state folder.
func (h *Home) moveWorkspace(tx store.Tx, agent string) error {
	within := filepath.Join("agents", agent, "workspace")
	now := filepath.Join(h.registry.Opts.StateDir, within)
	if !IsDir(now) {
		return nil
	}
	chats, err := tx.Chats()
	for _, chat := range chats {
		if err == nil && chat.Route.Host == h.HomeID && strings.HasSuffix(chat.Cwd, string(filepath.Separator)+within) {
			chat.Cwd = now
			err = tx.PutChat(chat)
		}
	}
	return err
}
