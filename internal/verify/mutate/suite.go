package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// suite is the tests of one package.
type suite struct {
	dir   string
	flags []string
}

// A failure is all that is wanted of a property test, not its smallest case.
var shortUnshrunk = []string{"-test.short", "-rapid.shrinktime=1ms", "-rapid.nofailfile"}

// suites go from the cheapest to those that start the real Codex.
var suites = []suite{
	{dir: "model"},
	{dir: "codexsup/internal/driver"},
	{dir: "internal/verify/sim", flags: append([]string{"-rapid.checks=10"}, shortUnshrunk...)},
	{dir: "model/check", flags: shortUnshrunk},
	{dir: "codexsup"},
	{dir: "codexsup/node"},
	{dir: "codexsup/tools"},
	{dir: "codexsup/gateway"},
}

// test is one top-level test of a compiled suite.
type test struct {
	suite
	program, name string
}

func (t test) String() string { return t.dir + "." + t.name }

func compile(ctx context.Context, scratch string, sample []site, suites []suite) error {
	overlay, err := writeOverlay(scratch, sample)
	if err != nil {
		return err
	}
	args := []string{"test", "-c", "-vet=off", "-ldflags=-s -w", "-overlay", overlay, "-o", scratch}
	for _, s := range suites {
		args = append(args, "./"+s.dir)
	}
	if output, err := exec.CommandContext(ctx, "go", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("the mutants do not compile: %w\n%s", err, output)
	}
	return nil
}

// tests are shuffled, as neighbours tend to catch the same mutants.
func (s suite) tests(ctx context.Context, r runner, pattern string) ([]test, error) {
	program := filepath.Join(r.scratch, path.Base(s.dir)+".test")
	list := exec.CommandContext(ctx, program, "-test.list", pattern)
	list.Env = append(os.Environ(), r.switches(nil))
	output, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot list the tests of %s: %w", s.dir, err)
	}
	var tests []test
	for name := range strings.FieldsSeq(string(output)) {
		if strings.HasPrefix(name, "Test") {
			tests = append(tests, test{s, program, name})
		}
	}
	slices.SortFunc(tests, func(a, b test) int { return bytes.Compare(rank(0, a.name), rank(0, b.name)) })
	return tests, nil
}
