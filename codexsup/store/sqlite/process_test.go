package sqlite_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/sqlite"
)

const folderVariable = "SQLITE_TEST_FOLDER"

// orders are what a child process does on request. It answers each with a line.
var orders = map[string]func(*sqlite.Store) (string, error){
	"write": func(s *sqlite.Store) (string, error) {
		return "written", s.Update(context.Background(), increment("x"))
	},
	"own": func(s *sqlite.Store) (string, error) {
		owner, _, err := s.NewOwner()
		return owner, err
	},
	"stall": func(s *sqlite.Store) (string, error) {
		return "", s.Update(context.Background(), func(tx store.Tx) error {
			// This is more than the cache holds, so some of it reaches the log.
			err := increment(strings.Repeat("x", 2<<20))(tx)
			fmt.Println("stalled")
			_, _ = io.Copy(io.Discard, os.Stdin)
			return errors.Join(err, io.EOF)
		})
	},
}

func TestMain(m *testing.M) {
	dir := os.Getenv(folderVariable)
	if dir == "" {
		m.Run()
		return
	}
	var s *sqlite.Store
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var answer string
		var err error
		if s == nil {
			s, err = sqlite.Open(context.Background(), dir)
		}
		if err == nil {
			answer, err = orders[lines.Text()](s)
		}
		if err != nil {
			answer = err.Error()
		}
		fmt.Println(answer)
	}
	if s != nil && s.Close() != nil {
		os.Exit(1)
	}
}

type child struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Scanner
}

func start(t *testing.T, dir string) child {
	program, err := os.Executable()
	ok(t, err)
	cmd := exec.CommandContext(t.Context(), program)
	cmd.Env, cmd.Stderr = append(os.Environ(), folderVariable+"="+dir), os.Stderr
	in, err := cmd.StdinPipe()
	ok(t, err)
	out, err := cmd.StdoutPipe()
	ok(t, err)
	ok(t, cmd.Start())
	c := child{cmd, in, bufio.NewScanner(out)}
	t.Cleanup(c.kill)
	return c
}

func (c child) ask(order string) string {
	fmt.Fprintln(c.in, order)
	c.out.Scan()
	return c.out.Text()
}

func (c child) expect(t *testing.T, order, want string) {
	t.Helper()
	if got := c.ask(order); !strings.Contains(got, want) {
		t.Errorf("%s: got %q, want %q", order, got, want)
	}
}

func (c child) kill() {
	_ = c.cmd.Process.Kill()
	_ = c.cmd.Wait()
}

func TestTwentyProcessesShareAFreshFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	var children []child
	for range 20 {
		children = append(children, start(t, dir))
	}
	var group sync.WaitGroup
	for _, c := range children {
		group.Go(func() {
			for range 5 {
				c.expect(t, "write", "written")
			}
			if err := errors.Join(c.in.Close(), c.cmd.Wait()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	holds(t, open(t, dir), 100)
}

func TestAStalledWriterStopsNoReaderAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	c := start(t, dir)
	c.expect(t, "write", "written")
	c.expect(t, "stall", "stalled")

	s := open(t, dir)
	holds(t, s, 1)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	is(t, s.Update(ctx, increment("x")), context.DeadlineExceeded)

	c.kill()
	ok(t, s.Update(t.Context(), increment("x")))
	holds(t, s, 2)
}

func TestACommitOutlivesItsKilledProcess(t *testing.T) {
	dir := t.TempDir()
	c := start(t, dir)
	c.expect(t, "write", "written")
	c.expect(t, "stall", "stalled")
	c.kill()
	holds(t, open(t, dir), 1)
}

func TestAnotherProcessesCommitWakesAWatcher(t *testing.T) {
	dir := t.TempDir()
	c, s := start(t, dir), open(t, dir)
	woken, err := s.Watch(t.Context())
	ok(t, err)
	for want := 1; want <= 20; want++ {
		fmt.Fprintln(c.in, "write")
		for seen := false; !seen; {
			<-woken
			ok(t, s.View(t.Context(), func(r store.Reader) error {
				size, err := r.Size("counter")
				seen = size == int64(want)
				return err
			}))
		}
	}
}
