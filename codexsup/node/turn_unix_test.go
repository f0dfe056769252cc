//go:build unix

package node_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/nodecmd"
)

func TestCancellingAResumeEndsItsChildren(t *testing.T) {
	p := newPair(t, byResume...)
	home := p.node.Home
	home.Configure(`sandbox_mode = "danger-full-access"`)
	pipe := filepath.Join(home.Work, "pipe")
	expect.OK(t, syscall.Mkfifo(pipe, 0o600))
	key := p.chat(p.thread("hello").ID)
	home.Model.Enqueue(codextest.Exec("sleep 900 > pipe; echo survived"), codextest.Hold(codextest.Say("too late")).Reply)

	turn := p.send(key, codexsup.Input{Text: "go"})
	child := expect.Must(os.Open(pipe))(t) // opens once the command runs
	defer child.Close()
	expect.OK(t, turn.Interrupt(t.Context()))
	expect.Must(io.ReadAll(child))(t) // ends once it is gone
}

// fakeExec stands in for `codex exec`, and leaves the App Server real.
func (p *pair) fakeExec(script string) {
	path := filepath.Join(p.t.TempDir(), "codex")
	text := fmt.Sprintf("#!/bin/sh\n[ \"$1\" = exec ] || exec '%s' \"$@\"\n%s\n", p.node.Home.Codex, script)
	// A fork elsewhere must not inherit the file while it is open for writing.
	syscall.ForkLock.RLock()
	err := os.WriteFile(path, []byte(text), 0o700)
	syscall.ForkLock.RUnlock()
	expect.OK(p.t, err)
	expect.OK(p.t, p.node.Sup.Configure(codexsup.Settings{AppServer: codexsup.AppServer{Command: path}}))
}

func TestAResumeThatOpensAnotherThreadIsStopped(t *testing.T) {
	p := newPair(t, byResume...)
	source := p.thread("hello")
	p.fakeExec(`trap '' INT; echo '{"type":"thread.started","thread_id":"another"}'; echo '{"type":"turn.completed"}'; sleep 900`)
	_, err := p.invoke(nodecmd.Resume, fmt.Sprintf(`{"sessionId":%q,"prompt":"go"}`, source.ID))
	nodeCode(t, err, nodecmd.CodeUncertain)
}

func TestAResumeEndsAtItsTimeout(t *testing.T) {
	p := newPair(t, byResume...)
	source := p.thread("hello")
	p.fakeExec(`sleep 900`)
	p.host()
	_, err := p.invoke(nodecmd.Resume, fmt.Sprintf(`{"sessionId":%q,"prompt":"go","timeoutMs":300}`, source.ID))
	nodeCode(t, err, nodecmd.Refusal("unavailable"))
}
