package holder

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/gofrs/flock"
)

// take locks a file in the home's lock folder as Codex does.
func take(t *testing.T, dir, name string) *flock.Flock {
	t.Helper()
	if err := os.MkdirAll(filepath.Join(dir, Folder), 0o700); err != nil {
		t.Fatal(err)
	}
	lock := flock.New(filepath.Join(dir, Folder, name))
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = lock.Close() })
	return lock
}

func TestOnlyALockedFileIsHeld(t *testing.T) {
	dir := t.TempDir()
	if got := All(dir).Of("any"); got != free {
		t.Errorf("a home without locks gives %+v", got)
	}
	_ = take(t, dir, coordination).Close()
	_ = take(t, dir, "left.lock").Close()
	take(t, dir, "held.lock")
	all := All(dir)
	for _, thread := range []string{"held", "left", "absent"} {
		got := Of(dir, thread)
		if !got.Known || got.Held != (thread == "held") || all.Of(thread) != got {
			t.Errorf("%s is %+v alone and %+v among all", thread, got, all.Of(thread))
		}
	}
	if got := all.Of("held"); runtime.GOOS == "linux" && (got.PID != os.Getpid() || got.Program == "") {
		t.Errorf("the holder is %+v, want this process", got)
	}
	if Of("", "held").Known || All("").Of("held").Known {
		t.Error("a home on another machine has known locks")
	}
}

func TestTheProbeKeepsOffALockWhileCodexIsAtWork(t *testing.T) {
	dir := t.TempDir()
	writer := take(t, dir, "thread.lock")
	if got := probe(writer.Path()); got.Known {
		t.Errorf("with no coordination lock the probe gave %+v", got)
	}
	codex := take(t, dir, coordination)
	if got := probe(writer.Path()); got.Known {
		t.Errorf("out of turn the probe gave %+v", got)
	}
	_ = codex.Close()
	if got := probe(writer.Path()); got != (State{Known: true, Held: true}) {
		t.Errorf("a held lock gave %+v", got)
	}
	_ = writer.Close()
	if got := probe(writer.Path()); got != free {
		t.Errorf("a freed lock gave %+v", got)
	}
	for _, lock := range []*flock.Flock{codex, writer} {
		if ours, err := lock.TryLock(); !ours {
			t.Errorf("the probe kept %s: %v", lock.Path(), err)
		}
	}
}
