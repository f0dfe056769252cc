package codextest

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/gofrs/flock"
)

// TB is the part of [testing.TB] that this package uses.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
	Logf(format string, args ...any)
	Cleanup(func())
}

// Home is a throwaway Codex home. A method with no error result fails the test
// of a home from [NewHome], and panics on one from [CreateHome]; [Home.Store]
// and [Home.WriteConfig] return the error instead.
type Home struct {
	Dir   string // CODEX_HOME
	User  string // HOME
	Work  string // a folder for threads to work in
	Codex string // the native binary
	Model *Model

	fatalf func(format string, args ...any)
	added  atomic.Int64
	lock   *flock.Flock // of a cached home
}

// short is testing.Short, without linking package testing into a program.
func short() bool {
	given := flag.Lookup("test.short")
	return given != nil && given.Value.String() == "true"
}

// NewHome makes a home that lasts until the test ends. It starts no Codex.
// Under go test -short it skips the test.
func NewHome(tb TB) *Home {
	tb.Helper()
	return NewHomeAt(tb, "")
}

// NewHomeAt is [NewHome] for one Codex version, such as [OldestVersion]. An
// empty version means the Codex that [Find] gives.
func NewHomeAt(tb TB, version string) *Home {
	tb.Helper()
	if test, canSkip := tb.(interface{ Skip(...any) }); canSkip && short() {
		test.Skip("it needs Codex")
	}
	ctx, notice := context.Background(), func(text string) { tb.Logf("%s", text) }
	var (
		codex string
		err   error
	)
	if version == "" {
		codex, err = Find(ctx, notice)
	} else {
		codex, err = Install(ctx, version, notice)
	}
	if err != nil {
		tb.Fatalf("%v", err)
	}
	// Not the test's own TempDir, whose name can overflow a Unix socket's path.
	dir, err := os.MkdirTemp("", "codextest")
	if err != nil {
		tb.Fatalf("%v", err)
	}
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	home, err := createHome(dir, codex)
	if err != nil {
		tb.Fatalf("%v", err)
	}
	home.fatalf = tb.Fatalf
	tb.Cleanup(home.Close)
	return home
}

// CreateHome makes a home under dir, with the Codex that [Find] gives. The
// caller closes it and removes dir.
func CreateHome(ctx context.Context, dir string, notice func(string)) (*Home, error) {
	codex, err := Find(ctx, notice)
	if err != nil {
		return nil, err
	}
	return createHome(dir, codex)
}

func createHome(dir, codex string) (*Home, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	for _, folder := range []string{"home/.codex", "work"} {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o700); err != nil {
			return nil, err
		}
	}
	// Codex reports resolved paths, and the temporary folder of macOS is a link.
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	model, err := StartModel()
	if err != nil {
		return nil, err
	}
	h := &Home{
		Dir:    filepath.Join(dir, "home", ".codex"),
		User:   filepath.Join(dir, "home"),
		Work:   filepath.Join(dir, "work"),
		Codex:  codex,
		Model:  model,
		fatalf: func(format string, args ...any) { panic(fmt.Sprintf(format, args...)) },
	}
	catalog := filepath.Join(dir, "models.json")
	if err := errors.Join(os.WriteFile(catalog, []byte(modelCatalog), 0o600), writeConfig(h.Dir, offlineConfig(model.URL, catalog))); err != nil {
		h.Close()
		return nil, err
	}
	return h, nil
}

// Close stops the home's model, and frees a cached home for its next user.
func (h *Home) Close() {
	h.Model.Close()
	if h.lock != nil {
		_ = h.lock.Close()
	}
}

// Env returns the variables that point a program at this home and its Codex.
func (h *Home) Env() []string {
	return append(h.isolation(), "CODEX_HOME="+h.Dir, "CODEX_BIN="+h.Codex)
}

// isolation keeps Codex from the person's own folders and from the network. The
// model stands as its proxy, and refuses, so even a home with no configuration
// reaches no provider.
func (h *Home) isolation() []string {
	// On Linux, Codex warns unless it finds a bubblewrap on the PATH.
	path := os.Getenv("PATH") + string(filepath.ListSeparator) + h.resources()
	proxy := strings.TrimSuffix(h.Model.URL, "/v1")
	return []string{"HOME=" + h.User, "CODEX_SQLITE_HOME=", "HTTPS_PROXY=" + proxy, "NO_PROXY=127.0.0.1,localhost", "PATH=" + path}
}

// resources is the folder of the programs that come with Codex.
func (h *Home) resources() string {
	return filepath.Join(filepath.Dir(h.Codex), "..", "codex-resources")
}

func (h *Home) must(err error) {
	if err != nil {
		h.fatalf("codextest: %v", err)
	}
}
