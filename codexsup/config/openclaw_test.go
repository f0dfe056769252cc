package config_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/internal/json5"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// Each file takes OpenClaw about a minute. It needs node and npm on PATH, and
// the Codex plugin in npm's cache, where installing it beside OpenClaw puts it.
func TestMigrationAgreesWithOpenClaw(t *testing.T) {
	prefix := os.Getenv("CODEXSUP_TEST_OPENCLAW")
	if prefix == "" || os.Getenv("CODEXSUP_TEST_LONG") != "1" || runtime.GOOS != "linux" {
		t.Skip("on Linux, set CODEXSUP_TEST_LONG=1 and CODEXSUP_TEST_OPENCLAW to a folder that holds node_modules/openclaw")
	}
	install := filepath.Join(prefix, "node_modules", "openclaw")
	manifest, err := json5.Parse("", read(t, filepath.Join(install, "package.json")))
	expect.OK(t, err)
	npm := []string{"npm_config_offline=true"}
	for _, key := range []string{"cache", "registry"} {
		value, err := exec.CommandContext(t.Context(), "npm", "config", "get", key).Output()
		expect.OK(t, err)
		npm = append(npm, "npm_config_"+key+"="+strings.TrimSpace(string(value)))
	}

	for name := range migrated {
		if name == "included" {
			continue // OpenClaw refuses to migrate it.
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ours, state := legacyFile(t, name), t.TempDir()
			env := append([]string{
				"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir(), "CODEX_HOME=" + t.TempDir(),
				"OPENCLAW_STATE_DIR=" + state,
			}, npm...)
			openclaw := func(args ...string) {
				// The namespace has only loopback, so nothing can be fetched.
				cmd := exec.CommandContext(t.Context(), "unshare", "-rn", "sh", "-c", `ip link set lo up && exec "$@"`, "sh",
					"node", filepath.Join(install, "openclaw.mjs"))
				cmd.Args, cmd.Env = append(cmd.Args, args...), env
				if output, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, output)
				}
			}
			// Without the plugin, doctor leaves an existing codex entry's config as it is.
			openclaw("plugins", "install", "@openclaw/codex@"+manifest.Root.At("version").Text)
			theirs := filepath.Join(state, "openclaw.json")
			write(t, theirs, read(t, ours))
			openclaw("doctor", "--fix", "--non-interactive")

			apply(t, plan(t, ours))
			same(t, load(t, ours).Settings, load(t, theirs).Settings)
		})
	}
}
