package sqlite_test

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/sqlite"
)

func init() {
	// A limit on file size stands in for a full disk. It binds a whole process.
	orders["overflow"] = func(s *sqlite.Store) (string, error) {
		signal.Ignore(syscall.SIGXFSZ)
		var usual syscall.Rlimit
		if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
			return "", err
		}
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 200_000, Max: usual.Max}); err != nil {
			return "", err
		}
		err := s.Update(context.Background(), func(tx store.Tx) error {
			// A caller that overlooks the failure must still commit nothing.
			_ = increment(strings.Repeat("x", 4<<20))(tx)
			_ = increment("x")(tx)
			return nil
		})
		return "", errors.Join(err, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	}
}

func TestAFullDiskLosesNothing(t *testing.T) {
	dir := t.TempDir()
	c := start(t, dir)
	c.expect(t, "write", "written")
	c.expect(t, "overflow", "the disk is full")
	c.expect(t, "write", "written")
	holds(t, open(t, dir), 2)
}

func TestAReadOnlyStoreLosesNothing(t *testing.T) {
	// Modes do not bind root, so it runs this test as another user.
	if os.Geteuid() == 0 {
		if err := syscall.Seteuid(65534); err != nil {
			t.Skip(err)
		}
		t.Cleanup(func() { ok(t, syscall.Seteuid(0)) })
		if _, err := os.ReadDir(os.TempDir()); err != nil {
			t.Skip(err)
		}
	}
	dir, path := saved(t)
	refused := func(err error) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), "it is read-only") {
			t.Errorf("got %v, want to hear that the store is read-only", err)
		}
	}
	for _, file := range []string{path, path + "-wal"} {
		ok(t, os.Chmod(file, 0o400))
		_, err := sqlite.Open(t.Context(), dir)
		refused(err)
		ok(t, os.Chmod(file, 0o600))
	}

	ok(t, os.Chmod(path+"-shm", 0o400))
	ok(t, os.Chmod(dir, 0o500))
	s := open(t, dir)
	holds(t, s, 1)
	refused(s.Update(t.Context(), increment("x")))
	_, _, err := s.NewOwner()
	refused(err)

	ok(t, os.Chmod(dir, 0o700))
	ok(t, os.Chmod(path+"-shm", 0o600))
	ok(t, s.Update(t.Context(), increment("x")))
	holds(t, s, 2)
}
