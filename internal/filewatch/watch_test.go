package filewatch

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWatchesShareOneSystemWatcherAndOutliveEachOther(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	write := func() {
		if err := os.WriteFile(file, []byte("x"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write()
	// More than the 128 system watchers that Linux allows by default.
	var watches []*Watch
	for range 200 {
		w, err := Start(file, func(string) {})
		if err != nil {
			t.Fatal(err)
		}
		watches = append(watches, w)
	}
	var heard []chan string
	for _, path := range []string{file, dir} {
		names := make(chan string, 16)
		w, err := Start(path, func(name string) { names <- name })
		if err != nil {
			t.Fatal(err)
		}
		watches, heard = append(watches, w), append(heard, names)
	}
	for _, w := range watches[:200] {
		w.Stop()
		w.Stop()
	}
	write()
	for _, names := range heard {
		if name := <-names; name != "file" {
			t.Errorf("told of %q", name)
		}
	}
	for _, w := range watches[200:] {
		w.Stop()
	}
	if shared.system != nil {
		t.Error("the system watcher outlived its last watch")
	}
}
