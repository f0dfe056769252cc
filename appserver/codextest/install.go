package codextest

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/codexsup/go-sdk/appserver"
)

const (
	// PinnedVersion is the Codex that [Find] installs on a machine without one.
	PinnedVersion = "0.177.4"
	// OldestVersion is the oldest Codex that the SDK is tested against.
	OldestVersion = "0.154.0"
)

// Resolved at start-up, because tests move HOME.
var cacheDir, errCacheDir = os.UserCacheDir()

var exactVersion = regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z.]+)?$`)

// Find returns the path of a native Codex binary: the version that
// CODEXSUP_TEST_CODEX names, else CODEX_BIN, else codex on PATH, else
// [PinnedVersion]. It tells notice, which may be nil, before it installs one.
func Find(ctx context.Context, notice func(string)) (string, error) {
	if version := os.Getenv("CODEXSUP_TEST_CODEX"); version != "" {
		return Install(ctx, version, notice)
	}
	path, _, err := appserver.Options{}.Executable()
	if err == nil || os.Getenv("CODEX_BIN") != "" {
		return path, err
	}
	return Install(ctx, PinnedVersion, notice)
}

// Install returns the native binary of one Codex version, which it first
// fetches with npm into the user's cache folder if it is not there. Several
// processes may call it at once.
func Install(ctx context.Context, version string, notice func(string)) (string, error) {
	if errCacheDir != nil {
		return "", fmt.Errorf("cannot install Codex without a cache folder; set CODEX_BIN to your own: %w", errCacheDir)
	}
	return installUnder(ctx, filepath.Join(cacheDir, "codexsup"), version, notice)
}

func installUnder(ctx context.Context, root, version string, notice func(string)) (string, error) {
	if !exactVersion.MatchString(version) {
		return "", fmt.Errorf("%q is not a Codex version; name one such as %s", version, PinnedVersion)
	}
	prefix := filepath.Join(root, "codex-"+version)
	if path, ok := nativeUnder(prefix); ok {
		return path, nil
	}
	npm, err := exec.LookPath("npm")
	if err != nil {
		return "", fmt.Errorf("cannot install Codex %s because npm is not on PATH; install Node.js, or set CODEX_BIN to a Codex binary", version)
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(prefix + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", fmt.Errorf("waiting for another install of Codex %s: %w", version, err)
	}
	defer lock.Close()
	if path, ok := nativeUnder(prefix); ok {
		return path, nil
	}
	if notice != nil {
		notice(fmt.Sprintf("Installing Codex %s with npm into %s (once).", version, prefix))
	}
	if err := fetch(ctx, npm, version, prefix); err != nil {
		return "", err
	}
	path, _ := nativeUnder(prefix)
	return path, nil
}

// fetch fills prefix by a rename, so a reader never sees half an install.
func fetch(ctx context.Context, npm, version, prefix string) error {
	staging := prefix + ".partial"
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	out, err := exec.CommandContext(ctx, npm, "install", "--prefix", staging,
		"--ignore-scripts", "--no-audit", "--no-fund", "@openai/codex@"+version).CombinedOutput()
	if err != nil {
		return fmt.Errorf("npm could not install Codex %s; try again, or set CODEX_BIN to your own: %w\n%s", version, err, out)
	}
	if _, ok := nativeUnder(staging); !ok {
		return fmt.Errorf("npm fetched no Codex %s binary for %s/%s; set CODEX_BIN to your own", version, runtime.GOOS, runtime.GOARCH)
	}
	if err := os.RemoveAll(prefix); err != nil {
		return err
	}
	return os.Rename(staging, prefix)
}

func nativeUnder(prefix string) (string, bool) {
	pattern := "node_modules/@openai/codex-*/vendor/*/bin/codex"
	if runtime.GOOS == "windows" {
		pattern += ".exe"
	}
	matches, _ := fs.Glob(os.DirFS(prefix), pattern) // The pattern is well formed.
	if len(matches) == 0 {
		return "", false
	}
	return filepath.Join(prefix, matches[0]), true
}
