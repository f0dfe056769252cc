package config_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/config"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// watch returns a function that waits for a report of "<on>", "<off>", or an error
// with that text. The defaults must never be reported.
func watch(t *testing.T, path string) (await func(want string)) {
	reports := make(chan string, 1000)
	ctx, cancel := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	t.Cleanup(func() { cancel(); watching.Wait() })
	watching.Go(func() {
		err := config.Watch(ctx, path, func(c config.Config, err error) {
			switch {
			case err != nil:
				reports <- fmt.Sprint("error: ", err)
			case c.Settings.Supervision == codexsup.On:
				reports <- "<on>"
			case c.Settings.Supervision == codexsup.Off:
				reports <- "<off>"
			default:
				t.Error("the defaults were reported")
			}
		})
		if err != nil {
			t.Error(err)
		}
	})
	return func(want string) {
		t.Helper()
		for deadline := time.After(time.Minute); ; {
			select {
			case got := <-reports:
				if strings.Contains(got, want) {
					return
				}
			case <-deadline:
				t.Fatalf("no report of %q", want)
			}
		}
	}
}

func TestWatchFollowsEveryWayOfSaving(t *testing.T) {
	t.Parallel()
	path := file(t, on)
	await := watch(t, path)
	await("<on>")
	write(t, path, off)
	await("<off>")

	write(t, path, "")
	await("the file is empty")
	write(t, path, off[:len(off)/2])
	await("the file ends")
	expect.OK(t, os.Remove(path))
	await("is gone")
	write(t, path, off)
	await("<off>")

	write(t, path+".new", on)
	expect.OK(t, os.Rename(path+".new", path))
	await("<on>")

	write(t, path, `{$include: "sub/part.json5"}`)
	await("$include")
	write(t, beside(path, "sub/part.json5"), off)
	await("<off>")
	write(t, beside(path, "sub/part.json5"), on)
	await("<on>")
}

func TestWatchWaitsForAFileAndItsFolder(t *testing.T) {
	t.Parallel()
	top := filepath.Join(t.TempDir(), "a")
	path := filepath.Join(top, "b", "config.json5")
	await := watch(t, path)
	for range 2 {
		write(t, path, off)
		await("<off>")
		expect.OK(t, os.RemoveAll(top))
		await("is gone")
	}
}

func TestWatchFollowsLinks(t *testing.T) {
	t.Parallel()
	first, second := file(t, on), file(t, on)
	current, path := filepath.Join(t.TempDir(), "current"), filepath.Join(t.TempDir(), "config.json5")
	if err := os.Symlink(filepath.Dir(first), current); err != nil {
		t.Skip(err)
	}
	expect.OK(t, os.Symlink(filepath.Join(current, "config.json5"), path))
	await := watch(t, path)
	await("<on>")
	write(t, first, off)
	await("<off>")
	expect.OK(t, os.Symlink(filepath.Dir(second), current+".new"))
	expect.OK(t, os.Rename(current+".new", current))
	await("<on>")
	write(t, second, off)
	await("<off>")
}
