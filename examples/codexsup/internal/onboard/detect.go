package onboard

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/codexsup/go-sdk/appserver"
)

// detect returns the first Codex that answers --version, and whether it came
// from a desktop app, where later runs would not look for it.
func detect(ctx context.Context, server appserver.Options, apps []string, timeout time.Duration) (path string, inApp bool, err error) {
	path, err = answers(ctx, server, timeout)
	if err == nil || server.Command != "" || os.Getenv("CODEX_BIN") != "" {
		return path, false, err
	}
	for _, server.Command = range apps {
		if path, err := answers(ctx, server, 2*timeout); err == nil {
			return path, true, nil
		}
	}
	return "", false, err
}

func answers(ctx context.Context, server appserver.Options, timeout time.Duration) (string, error) {
	path, env, err := server.Executable()
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.Env, cmd.WaitDelay = env, time.Second
	output, err := cmd.CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s did not answer --version within %s; check that it runs, and try again", path, timeout)
	case err != nil && len(output) == 0:
		return "", fmt.Errorf("%s does not run (%w); install Codex again, or set CODEX_BIN to one that does", path, err)
	}
	return path, nil
}

// desktopApps returns where the macOS apps keep their own Codex.
func desktopApps() []string {
	if runtime.GOOS != "darwin" {
		return nil
	}
	folders := []string{"/Applications"}
	if home, err := os.UserHomeDir(); err == nil {
		folders = append(folders, filepath.Join(home, "Applications"))
	}
	var paths []string
	for _, app := range []string{"ChatGPT.app", "Codex.app", "Codex Beta.app"} {
		for _, folder := range folders {
			paths = append(paths, filepath.Join(folder, app, "Contents", "Resources", "codex"))
		}
	}
	return paths
}
