package config_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Each file takes OpenClaw about half a minute. It needs node on PATH.
func TestMigrationAgreesWithOpenClaw(t *testing.T) {
	prefix := os.Getenv("CODEXSUP_TEST_OPENCLAW")
	if prefix == "" || os.Getenv("CODEXSUP_TEST_LONG") != "1" || runtime.GOOS != "linux" {
		t.Skip("on Linux, set CODEXSUP_TEST_LONG=1 and CODEXSUP_TEST_OPENCLAW to a folder that holds node_modules/openclaw")
	}
	for name := range migrated {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ours, theirs := legacyFile(t, name), legacyFile(t, name)
			apply(t, plan(t, ours))

			// The namespace has only loopback, so doctor can fetch nothing.
			doctor := exec.CommandContext(t.Context(), "unshare", "-rn", "sh", "-c", `ip link set lo up && exec "$@"`, "sh",
				"node", filepath.Join(prefix, "node_modules", "openclaw", "openclaw.mjs"), "doctor", "--fix", "--non-interactive")
			doctor.Env = []string{
				"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir(), "CODEX_HOME=" + t.TempDir(),
				"OPENCLAW_STATE_DIR=" + filepath.Dir(theirs), "npm_config_offline=true",
			}
			if output, err := doctor.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			same(t, load(t, ours).Settings, load(t, theirs).Settings)
		})
	}
}
