package main

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
)

// speed is one run of the timings.
type speed struct {
	options
	results
	scratch string
	// program is the codexsup binary, built from this checkout.
	program string
}

func runSpeed(ctx context.Context, opts options, scratch string, out io.Writer) error {
	s := &speed{options: opts, scratch: scratch, program: filepath.Join(scratch, "codexsup")}
	s.samples, s.costs = map[series][]float64{}, map[feature]cost{}
	hardware, began := machine(), time.Now()
	codex, err := codextest.Find(ctx, notice)
	if err != nil {
		return err
	}
	s.codex = codexVersion(ctx, codex, scratch)
	if err := build(ctx, s.program); err != nil {
		return err
	}
	// The targets beside bare Codex need the costs, so they are always taken.
	s.step(ctx, "Costs", s.measureCosts)
	if s.openClawDir != "" && s.wants("openclaw") {
		s.step(ctx, "Beside OpenClaw", s.compare)
	}
	for _, size := range s.threads {
		recipe := codextest.VariedRecipe(s.seed, size)
		threads := identities(recipe.Threads())
		for _, subject := range interfaces {
			if s.wants(subject.part) && !s.baselineOnly {
				s.runTrial(ctx, recipe, trial{subject: subject, threads: threads, budget: s.budget, sides: []*side{{}, {role: bareCodex}}})
			}
			if s.wants(subject.part) && subject.baseline && s.baseline != "" {
				subject.title += besideBaseline
				s.runTrial(ctx, recipe, trial{subject: subject, threads: threads, budget: s.budget, sides: []*side{{}, {role: baseline}}})
			}
		}
	}
	fmt.Fprintf(out, "## Speed\n\n%s. Codex %s, seed %d, up to %d repetitions, %s in all. Times are medians in milliseconds.\n",
		hardware, s.codex, s.seed, s.repeat, time.Since(began).Round(time.Second))
	s.report(out)
	return expect(context.Cause(ctx), len(s.failures) == 0, "%d steps failed", len(s.failures))
}

// identities drops all but the last turn of each thread, which this process's
// collector would otherwise walk while the Go API is timed.
func identities(threads []codextest.Thread) []codextest.Thread {
	for i := range threads {
		turns := threads[i].Turns
		threads[i].Turns = []codextest.Turn{{User: turns[len(turns)-1].User}}
	}
	return threads
}

func (o options) wants(part string) bool { return o.only == nil || slices.Contains(o.only, part) }

// window is how long a rate is counted.
func (o options) window() time.Duration { return time.Duration(o.repeat) * 200 * time.Millisecond }

func build(ctx context.Context, program string) error {
	out, err := exec.CommandContext(ctx, "go", "build", "-o", program, "github.com/codexsup/go-sdk/examples/codexsup").CombinedOutput()
	if err != nil {
		return fmt.Errorf("cannot build codexsup; run the benchmark within the checkout: %w\n%s", err, out)
	}
	return nil
}

func codexVersion(ctx context.Context, codex, home string) string {
	cmd := exec.CommandContext(ctx, codex, "--version")
	cmd.Env = []string{"CODEX_HOME=" + home}
	out, _ := cmd.Output() // every step says so if it does not run
	return strings.TrimPrefix(strings.TrimSpace(string(out)), "codex-cli ")
}

func prepare(ctx context.Context, opts options) error {
	for _, size := range opts.threads {
		recipe := codextest.VariedRecipe(opts.seed, size)
		recipe.Root = opts.cache
		home, err := codextest.CachedHome(ctx, recipe, notice)
		if err != nil {
			return err
		}
		home.Close()
	}
	return nil
}
