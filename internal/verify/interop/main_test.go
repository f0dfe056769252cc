// Package interop_test pairs each half of this SDK with the real OpenClaw.
package interop_test

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/internal/verify/openclawtest"
)

const patience = 15 * time.Minute

// installed is nil when there is no OpenClaw to test against.
var installed func() (*openclawtest.OpenClaw, error)

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) error {
	prefix := os.Getenv(openclawtest.Variable)
	if prefix == "" {
		m.Run()
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	// Finding Codex may install it, which takes the network.
	if _, err := codextest.Find(ctx, nil); err != nil {
		return err
	}
	if err := openclawtest.Isolate(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "openclaw")
	if err != nil {
		return err
	}
	installed = sync.OnceValues(func() (*openclawtest.OpenClaw, error) { return openclawtest.Install(ctx, prefix, dir) })
	m.Run()
	return os.RemoveAll(dir)
}

func openClaw(t *testing.T) (context.Context, *openclawtest.OpenClaw) {
	t.Helper()
	if installed == nil {
		t.Skipf("set %s to a folder that holds node_modules/openclaw; see docs/nodes.md", openclawtest.Variable)
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx, expect.Must(installed())(t)
}

func stopAtEnd(t *testing.T, p *openclawtest.Process) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("OpenClaw said:\n" + p.Output())
		}
		expect.OK(t, p.Stop())
	})
}

// secret is in the first prompt of a thread that has no name, and so in its preview.
const secret = "zanzibar"

func addThreads(home *codextest.Home) (named, unnamed codextest.Thread) {
	return home.Add(codextest.Thread{Name: "Fix the parser", Turns: []codextest.Turn{{User: "first", Assistant: "re first"}, {User: "second", Assistant: "re second"}}}),
		home.Add(codextest.Thread{Turns: []codextest.Turn{{User: "the password is " + secret, Assistant: "noted"}}})
}
