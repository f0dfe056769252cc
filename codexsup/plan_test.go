package codexsup_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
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

// canWrite reports whether a command of the Chat's next turn can make a file in dir.
func (f *fixture) canWrite(key, dir string) bool {
	file := filepath.Join(dir, "written")
	f.home.Model.Enqueue(codextest.Exec("touch " + file))
	f.say(key, "write")
	return os.Remove(file) == nil
}

func TestASandboxedAgentIsConfinedWhateverCodexIsConfiguredWith(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.Configure("sandbox_mode = 'danger-full-access'\n[sandbox_workspace_write]\nexclude_slash_tmp = true\nexclude_tmpdir_env_var = true")
	key := f.chat()
	same(t, "an agent with no sandbox writes outside its folder", f.canWrite(key, f.home.User), true)
	f.configure(func(s *codexsup.Settings) { s.Sandboxed = []string{"main"} })
	same(t, "a sandboxed one does", f.canWrite(key, f.home.User), false)
	same(t, "it writes in its folder", f.canWrite(key, f.home.Work), true)
}

func TestTheHarnessConfigAndTheReviewerSettingReachTheTurn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.Configure("sandbox_mode = 'workspace-write'\ndeveloper_instructions = 'from the file'")
	f.opts.Settings.AppServer.Reviewer = "auto_review"
	f.opts.Agents = map[string]codexsup.Harness{"main": {Config: map[string]codexsup.JSON{
		"sandbox_mode": codexsup.JSON(`"read-only"`), "developer_instructions": codexsup.JSON(`"from the host"`),
	}}}
	same(t, "it writes", f.canWrite(f.chat(), f.home.Work), false)
	last := f.home.Model.Last()
	same(t, "the instructions", [2]int{last.Count("from the file"), last.Count("from the host")}, [2]int{0, 1})
	same(t, "the model knows of the reviewer", last.Count("auto_review") > 0, true)
}

func TestTheUsersInstructionsAreSentAgainOnlyWhenTheyChange(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	for _, step := range []struct {
		instructions string
		count        int
	}{{"never push", 1}, {"never push", 1}, {"never pull", 1}, {"never pull", 1}, {"never push", 2}} {
		f.home.Configure("developer_instructions = '" + step.instructions + "'")
		f.say(key, "go")
		same(t, "how often the model has "+step.instructions, f.home.Model.Last().Count(step.instructions), step.count)
		f.restart()
	}
}

func TestABranchKeepsItsSourcesLimitUntilAnAdminLiftsIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.Configure("sandbox_mode = 'workspace-write'\napproval_policy = 'never'")
	key := f.branch(f.home.Add(codextest.Thread{Sandbox: "read-only", Approval: "untrusted"}).ID).Key
	policy := func() codexsup.Policy { return expect.Must(f.sup().Chat(f.ctx, key))(t).Policy }
	limited := codexsup.Policy{Sandbox: "read-only", Approval: "untrusted", Limited: true}
	same(t, "the policy before a turn", policy(), limited)
	same(t, "it writes", f.canWrite(key, f.home.Work), false)
	same(t, "the policy after one", policy(), limited)
	f.say(key, "/codex permissions default")
	same(t, "it writes once that is lifted", f.canWrite(key, f.home.Work), true)
	same(t, "the policy then", policy(), codexsup.Policy{Sandbox: "workspace-write", Approval: "never"})
}

func TestTheOtherWaysToContinueKeepTheLimitAndTheUsersInstructions(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.home.Configure("sandbox_mode = 'workspace-write'\ndeveloper_instructions = 'never push'")
	for _, options := range []codexsup.ContinueOptions{{Mode: codexsup.ContinueFull}, {Mode: codexsup.ContinueInPlace}} {
		conn := f.home.Dial(t)
		readOnly := appserver.StartParams{Overrides: appserver.Overrides{Sandbox: appserver.SandboxReadOnly}}
		source := expect.Must(conn.StartThread(f.ctx, nil, readOnly))(t).Thread.ID
		expect.Must(codextest.RunLoaded(f.ctx, conn, source, "begin"))(t)
		f.ok(conn.Close())
		key := expect.Must(f.sup().ContinueWith(f.ctx, codexsup.Ref{ThreadID: source}, options))(t).Key
		// After a compaction, Codex gives the model the instructions that the thread was loaded with.
		for _, next := range []string{"/compact", "go"} {
			same(t, fmt.Sprint(options.Mode, " writes"), f.canWrite(key, f.home.Work), false)
			last := f.home.Model.Last()
			same(t, fmt.Sprint(options.Mode, ": the user's instructions and ours"), [2]int{last.Count("never push"), last.Count("run by codexsup")}, [2]int{1, 0})
			f.say(key, next)
		}
	}
}
