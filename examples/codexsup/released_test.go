package main

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/codexsup/go-sdk/appserver/codextest"
)

func init() {
	scriptCommands["released"] = (*world).released
	// recall lists what the user has said, without the context that Codex adds.
	scriptedVerbs["recall"] = func(request codextest.Request, _ string) codextest.Reply {
		said := slices.DeleteFunc(request.Texts("user"), func(text string) bool { return strings.HasPrefix(text, "<") })
		return codextest.Say(strings.Join(said, ", "))
	}
}

// released unpacks what commit a6bb7b1 and Codex 0.154.0 left in /tmp/format1,
// which is never written again: a state folder with one Chat of each kind and a
// paired node, that node's state folder, and the threads of their Codex homes.
func (w *world) released(ts *testscript.TestScript, _ []string) {
	files, err := zip.OpenReader("testdata/released.zip")
	ts.Check(err)
	defer files.Close()
	ts.Check(os.CopyFS(ts.MkAbs("."), files))
	ts.Check(os.MkdirAll(ts.MkAbs("state/agents/main/workspace"), 0o700))
	for _, home := range []string{"home", "node-home", "state/agents/main/codex-home"} {
		w.home.ShareConfig(ts.MkAbs(home))
	}

	// That format names the user's home by its path, so it is given the present
	// one. The state folder counts as moved.
	digest := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	id := func(home string) string { return digest("openclaw:codex-session-catalog-home:v1\x00" + home) }
	home, err := filepath.EvalSymlinks(ts.MkAbs("home"))
	ts.Check(err)
	was, now := id("/tmp/format1/home"), id(home)
	script := fmt.Sprintf(`UPDATE chats SET host = '%[2]s', connection = '%[3]s' WHERE host = '%[1]s';
		UPDATE made SET host = '%[2]s' WHERE host = '%[1]s';`, was, now, digest(now + "\x00stdio\x00")[:32])
	for _, source := range []string{ts.Getenv("PENDING"), ts.Getenv("BOUND")} {
		key := func(host string) string {
			return "agent:main:harness:codex:supervision:" + digest(`["`+host+`","`+source+`"]`)
		}
		script += fmt.Sprintf(`UPDATE chats SET key = '%[2]s' WHERE key = '%[1]s'; UPDATE chats SET parent = '%[2]s' WHERE parent = '%[1]s';
			UPDATE messages SET chat = '%[2]s' WHERE chat = '%[1]s';`, key(was), key(now))
	}
	db, err := sqlite3.Open(ts.MkAbs("state/chats.db"))
	ts.Check(err)
	ts.Check(db.Exec(script))
	ts.Check(db.Close())
}
