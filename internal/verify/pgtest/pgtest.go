//go:build unix

// Package pgtest runs a throwaway PostgreSQL on loopback for a test.
package pgtest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/codexsup/go-sdk/internal/verify/expect"
)

// Server is a PostgreSQL that lasts until its test ends.
type Server struct {
	// Address is its host and port.
	Address string

	t        testing.TB
	bin, dir string
	as       *syscall.Credential
	running  *exec.Cmd
	schemas  atomic.Int64
}

// Start skips the test if no PostgreSQL is installed, except in CI, and under -short.
func Start(t testing.TB) *Server {
	t.Helper()
	if testing.Short() {
		t.Skip("it starts PostgreSQL")
	}
	installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if onPath, err := exec.LookPath("initdb"); err == nil {
		installed = append(installed, onPath)
	}
	if len(installed) == 0 && os.Getenv("CI") != "" {
		t.Fatal("PostgreSQL is not installed")
	} else if len(installed) == 0 {
		t.Skip("PostgreSQL is not installed")
	}
	// Not the test's own TempDir, which another user cannot enter.
	dir, err := os.MkdirTemp("", "pgtest")
	expect.OK(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &Server{t: t, bin: filepath.Dir(installed[len(installed)-1]), dir: dir}
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root.
		nobody, err := user.Lookup("nobody")
		expect.OK(t, err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		s.as = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		expect.OK(t, os.Chown(dir, uid, gid))
	}
	if output, err := s.command("initdb", "--no-sync", "--auth=trust", "--no-locale", "--username=test").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	expect.OK(t, err)
	s.Address = free.Addr().String()
	expect.OK(t, free.Close())
	s.Resume()
	t.Cleanup(s.Crash)
	return s
}

func (s *Server) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, name), append(args, "-D", s.dir)...)
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Credential: s.as}
	return cmd
}

// Crash stops the server at once, so that it must recover.
func (s *Server) Crash() {
	if s.running != nil {
		_ = s.running.Process.Signal(syscall.SIGQUIT)
		_ = s.running.Wait()
		s.running = nil
	}
}

// Resume starts the server, and returns when it takes connections.
func (s *Server) Resume() {
	s.t.Helper()
	host, port, _ := net.SplitHostPort(s.Address)
	s.running = s.command("postgres", "-h", host, "-p", port, "-k", "", "-c", "shared_buffers=16MB")
	expect.OK(s.t, s.running.Start())
	expect.Eventually(s.t, "PostgreSQL answers", func() bool { return s.Exec(s.base(), "") == nil })
}

func (s *Server) base() string { return "postgres://test@" + s.Address + "/postgres?sslmode=disable" }

// URL leads to a new, empty schema.
func (s *Server) URL() string {
	s.t.Helper()
	schema := fmt.Sprint("test", s.schemas.Add(1))
	expect.OK(s.t, s.Exec(s.base(), "CREATE SCHEMA "+schema))
	return s.base() + "&search_path=" + schema
}

// Exec runs statements at one of the server's URLs.
func (s *Server) Exec(url, sql string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}
