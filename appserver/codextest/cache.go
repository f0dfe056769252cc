package codextest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/codexsup/go-sdk/appserver"
)

// BenchmarkSeed is the seed of the homes that the benchmarks share.
const BenchmarkSeed = 20270102

// Recipe describes a home for [CachedHome].
type Recipe struct {
	// Name is the home's folder. It must change whenever Threads does.
	Name    string
	Threads func() []Thread
	// Codex is the native binary. When empty, it is the one that [Find] gives.
	Codex string
	// Root holds the homes. When empty, it is in the user's cache folder.
	Root string
}

// VariedRecipe describes a home with the threads of [Varied].
func VariedRecipe(seed uint64, n int) Recipe {
	return Recipe{Name: fmt.Sprintf("varied-%d-%d", seed, n), Threads: func() []Thread { return Varied(seed, n) }}
}

// CachedHome returns a home that Codex has indexed, which for a large one takes
// minutes the first time. Every call gets it as it was then, whatever earlier
// users did to it. Other callers wait until it is closed.
func CachedHome(ctx context.Context, recipe Recipe, notice func(string)) (_ *Home, err error) {
	if recipe.Codex == "" {
		if recipe.Codex, err = Find(ctx, notice); err != nil {
			return nil, err
		}
	}
	dir, err := recipe.folder(ctx)
	if err != nil {
		return nil, err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return nil, fmt.Errorf("waiting for another user of %s: %w", dir, err)
	}
	defer func() {
		if err != nil {
			_ = lock.Close()
		}
	}()
	// Codex's index holds absolute paths, so the home is always used in one place.
	live, original := filepath.Join(dir, "live"), filepath.Join(dir, "original")
	if _, err := os.Stat(original); err != nil {
		if notice != nil {
			notice(fmt.Sprintf("Making and indexing a home in %s (once).", dir))
		}
		if err := recipe.make(ctx, live, original); err != nil {
			return nil, err
		}
	}
	if err := restore(live, original); err != nil {
		return nil, err
	}
	home, err := createHome(live, recipe.Codex)
	if err != nil {
		return nil, err
	}
	home.lock = lock
	return home, nil
}

// folder differs by Codex version, as the index does.
func (r Recipe) folder(ctx context.Context) (string, error) {
	if r.Root == "" {
		if errCacheDir != nil {
			return "", errCacheDir
		}
		r.Root = filepath.Join(cacheDir, "codexsup", "homes")
	}
	if err := os.MkdirAll(r.Root, 0o700); err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, r.Codex, "--version")
	cmd.Env = append(os.Environ(), "CODEX_HOME="+r.Root)
	version, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s does not tell its version: %w", r.Codex, err)
	}
	return filepath.Join(r.Root, string(bytes.Join(bytes.Fields(version), []byte("-")))+"-"+r.Name), nil
}

func (r Recipe) make(ctx context.Context, live, original string) error {
	if err := os.RemoveAll(live); err != nil {
		return err
	}
	home, err := createHome(live, r.Codex)
	if err != nil {
		return err
	}
	defer home.Close()
	if err := home.Store(r.Threads()); err != nil {
		return err
	}
	options := home.Options()
	options.RequestTimeout = time.Hour
	conn, err := appserver.Dial(ctx, options)
	if err != nil {
		return err
	}
	_, err = conn.ListThreads(ctx, appserver.ListParams{})
	if err := errors.Join(err, conn.Close()); err != nil {
		return err
	}
	if err := restore(original+".partial", live); err != nil {
		return err
	}
	return os.Rename(original+".partial", original)
}

// restore gives dir the folders and regular files of original, with their
// times. It copies only those that differ.
func restore(dir, original string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	present, err := readInfos(dir)
	if err != nil {
		return err
	}
	wanted, err := readInfos(original)
	if err != nil {
		return err
	}
	for name, have := range present {
		want := wanted[name]
		switch {
		case want == nil || want.Mode().Type() != have.Mode().Type():
			if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
				return err
			}
		case !want.IsDir() && want.Size() == have.Size() && want.ModTime().Equal(have.ModTime()):
			delete(wanted, name)
		}
	}
	for name, want := range wanted {
		to, from := filepath.Join(dir, name), filepath.Join(original, name)
		if want.IsDir() {
			err = restore(to, from)
		} else if want.Mode().IsRegular() {
			err = copyFile(to, from, want.ModTime())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func readInfos(dir string) (map[string]fs.FileInfo, error) {
	entries, err := os.ReadDir(dir)
	infos := make(map[string]fs.FileInfo, len(entries))
	for _, entry := range entries {
		if infos[entry.Name()], err = entry.Info(); err != nil {
			break
		}
	}
	return infos, err
}

func copyFile(to, from string, modified time.Time) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, time.Time{}, modified)
}
