package controlui_test

import (
	"bufio"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/sqlite"
)

// doomedVariable makes the test binary a server. It has a line each for Codex,
// its home, the user's home, the state folder and the model's URL.
const doomedVariable = "CONTROLUI_TEST_SERVER"

func serveUntilKilled(description string) {
	paths := strings.Split(description, "\n")
	s := siteIn(nil, &codextest.Home{Codex: paths[0], Dir: paths[1], User: paths[2], Model: &codextest.Model{URL: paths[4]}}, paths[3])
	listener, err := net.Listen("tcp", s.address)
	if err == nil {
		_, err = s.serve(listener)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.address)
	_, _ = os.Stdin.Read(make([]byte, 1)) // which ends if the test dies first
	os.Exit(1)
}

// startApart serves from a process of its own, which stop kills outright.
func (s *site) startApart() *site {
	server := exec.Command(os.Args[0])
	server.Env = append(os.Environ(), doomedVariable+"="+strings.Join([]string{s.home.Codex, s.home.Dir, s.home.User, s.stateDir, s.home.Model.URL}, "\n"))
	server.Stderr = os.Stderr
	_, err := server.StdinPipe()
	s.ok(err)
	out, err := server.StdoutPipe()
	s.ok(err)
	s.ok(server.Start())
	s.stop = sync.OnceFunc(func() {
		s.ok(server.Process.Kill())
		_ = server.Wait() // it reports the kill
	})
	s.t.Cleanup(s.stop)
	address, err := bufio.NewReader(out).ReadString('\n')
	s.ok(err)
	s.address = strings.TrimSpace(address)
	return s
}

func TestKilledServerLeavesTheCauseAndWhatHadRun(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.home.Add(codextest.Thread{Name: "Source"})
	w := s.startApart().open("")
	w.continueAs("Branch")
	s.home.Model.Enqueue(codextest.Command("echo it ran"), codextest.HoldBetween("The first half", " never").Reply)
	w.send("go")
	w.click(".request [value=accept]", "")
	w.see(".streaming", "The first half")
	s.awaitStored("The first half")

	s.stop()
	w.see("#offline", "")
	w.count("[data-live]", "", 0)
	w.await(`document.title.startsWith("Offline")`)

	s.start()
	for range 2 {
		w.see(".unknown", "died")
		w.see(".tool", "echo it ran")
		w.count(".assistant", "The first half", 1)
		w.see("#chat-head", "Ready")
		w.count("#offline, .streaming, .working, .note", "", 0)
		w.reload()
	}
}

// awaitStored waits until another process could read a text from the store's files.
func (s *site) awaitStored(text string) {
	s.until("the store has "+text, func() bool {
		files, err := filepath.Glob(filepath.Join(s.stateDir, "*.db*"))
		s.ok(err)
		return slices.ContainsFunc(files, func(file string) bool {
			content, _ := os.ReadFile(file)
			return strings.Contains(string(content), text)
		})
	})
	// The write of it has been committed once another can begin.
	db, err := sqlite.Open(s.t.Context(), s.stateDir)
	s.ok(err)
	s.ok(errors.Join(db.Update(s.t.Context(), func(store.Tx) error { return nil }), db.Close()))
}
