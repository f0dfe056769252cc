package codexsup_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

func TestFullAccessEndsWhenTheAgentBecomesSandboxed(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	f.say(key, "/codex permissions yolo")
	f.configure(func(s *codexsup.Settings) { s.Sandboxed = []string{"main"} })
	f.home.Model.Enqueue(codextest.Exec("touch escaped"))
	f.say(key, "go")
	same(t, "the command wrote", exists(filepath.Join(f.home.Work, "escaped")), false)
}

func TestFastOffEndsTheFastTier(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	for _, setting := range []string{"on", "off", "on"} {
		f.say(key, "/codex fast "+setting)
		f.say(key, "go")
		same(t, "the tier is priority with fast "+setting, strings.Contains(string(f.home.Model.Last().Body), `"service_tier":"priority"`), setting == "on")
	}
	f.home.Configure(`service_tier = "fast"`)
	f.say(key, "/codex fast off")
	f.say(key, "go")
	same(t, "the user's own tier applies", strings.Contains(string(f.home.Model.Last().Body), `"service_tier":"priority"`), true)
}

func TestSideQuestionCannotReadWhatTheUsersProfileHides(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	secret := filepath.Join(f.home.Work, "secret")
	f.ok(os.WriteFile(secret, []byte("the hidden words"), 0o600))
	f.home.Configure("default_permissions = \"mine\"\n[permissions.mine]\nextends = \":workspace\"\nfilesystem = { '" + secret + "' = 'deny' }")
	key := f.chat()
	f.home.Model.Enqueue(codextest.Exec("cat secret"))
	f.say(key, "one")
	f.home.Model.Enqueue(codextest.Exec("cat secret"))
	f.ask(key, "aside")
	same(t, "the model can view files", slices.Contains(f.home.Model.Last().Tools, "view_image"), false)
	same(t, "the model read the file", strings.Contains(strings.Join(f.home.Model.Last().ToolOutputs, ""), "the hidden words"), false)
}
