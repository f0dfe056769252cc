package codexsup_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

// filesWith returns the files in the state folder that hold the text.
func (f *fixture) filesWith(text string) (names []string) {
	f.ok(filepath.WalkDir(f.opts.StateDir, func(path string, entry fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); entry.Type().IsRegular() && bytes.Contains(data, []byte(text)) {
			names = append(names, path[len(f.opts.StateDir):])
		}
		return nil
	}))
	return names
}

func TestADeletedChatsTextLeavesTheStateFolder(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.ShareConfig(filepath.Join(f.opts.StateDir, "agents", "main", "codex-home"))
	f.restart()
	var keys []string
	for _, text := range []string{"keptword", "secretword"} {
		chat, err := f.sup().NewChat(f.ctx, codexsup.ChatOptions{Title: text})
		f.ok(err)
		f.home.Model.Enqueue(codextest.Exec("echo " + text))
		f.say(chat.Key, "run "+text)
		f.say(chat.Key, "again "+text)
		keys = append(keys, chat.Key)
	}
	f.restart()
	f.say(keys[1], "cold secretword")
	f.say(keys[0], "still keptword")
	hits := 0
	for host, err := range f.sup().Search(f.ctx, codexsup.SearchQuery{Text: "secretword"}) {
		f.ok(err)
		hits += len(host.Hits)
	}
	same(t, "whether the text is indexed", hits > 0, true)
	same(t, "whether the text is there", len(f.filesWith("secretword")) > 1, true)

	f.ok(f.sup().Delete(f.ctx, keys[1]))
	sameList(t, "the files with the text", f.filesWith("secretword"))
	f.say(keys[0], "and now")
	same(t, "the other Chat's words", f.home.Model.Last().Count("still keptword") > 0, true)
	f.restart()
	sameList(t, "the files with the text afterwards", f.filesWith("secretword"))
}
