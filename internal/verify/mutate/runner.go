package main

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/proc"
)

type verdict string

const (
	passes verdict = "passes"
	fails  verdict = "fails"
	hangs  verdict = "hangs"
)

type outcome struct {
	verdict verdict
	took    time.Duration
	// reached are the mutants whose place was run, whether on or off.
	reached []int
}

// runner runs one test in a process and a home of its own.
type runner struct {
	scratch string
	mutants int
}

func (r runner) switches(on []int) string {
	switches := bytes.Repeat([]byte("0"), r.mutants)
	for _, i := range on {
		switches[i] = '1'
	}
	return onVariable + "=" + string(switches)
}

func (r runner) run(ctx context.Context, t test, on []int, bound time.Duration) (outcome, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return outcome{}, err
	}
	dir, err := os.MkdirTemp(r.scratch, "")
	if err != nil {
		return outcome{}, err
	}
	defer os.RemoveAll(dir)
	log := filepath.Join(dir, "reached")
	if err := os.WriteFile(log, nil, 0o600); err != nil {
		return outcome{}, err
	}
	cmd := exec.Command(t.program, append([]string{"-test.failfast", "-test.run", "^" + t.name + "$"}, t.flags...)...)
	cmd.Dir = t.dir
	cmd.Env = append(os.Environ(), r.switches(on), reachedVariable+"="+log,
		"HOME="+dir, "CODEX_HOME="+filepath.Join(dir, ".codex"), "TMPDIR="+dir, "XDG_CACHE_HOME="+cache,
		"CODEXSUP_TEST_CODEX="+cmp.Or(os.Getenv("CODEXSUP_TEST_CODEX"), codextest.PinnedVersion))
	began := time.Now()
	v, err := await(ctx, cmd, bound)
	if err != nil {
		return outcome{}, err
	}
	o := outcome{verdict: v, took: time.Since(began)}
	o.reached, err = readNumbers(log)
	return o, err
}

func await(ctx context.Context, cmd *exec.Cmd, bound time.Duration) (verdict, error) {
	child, err := proc.Start(cmd)
	if err != nil {
		return "", err
	}
	defer func() {
		child.Kill()
		<-child.Done()
	}()
	_ = child.Tether(0) // A quick test may be gone already.
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case <-time.After(bound):
		return hangs, nil
	case <-child.Done():
	}
	if child.Wait() != nil {
		return fails, nil
	}
	return passes, nil
}

func readNumbers(file string) ([]int, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var numbers []int
	for field := range strings.FieldsSeq(string(text)) {
		n, err := strconv.Atoi(field)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, n)
	}
	return numbers, nil
}
