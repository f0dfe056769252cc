package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"
)

type options struct {
	seed           uint64
	n, workers     int
	only, packages regexp.Regexp
	tests          string
}

func main() {
	var o options
	everything := regexp.MustCompile(".")
	flag.Uint64Var(&o.seed, "seed", 1, "the seed of the sample")
	flag.IntVar(&o.n, "n", 150, "the number of mutants in the sample")
	flag.IntVar(&o.workers, "workers", 2*runtime.NumCPU(), "the number of tests that run at once")
	flag.TextVar(&o.only, "only", everything, "try only the sample's mutants whose names match this `regexp`")
	flag.TextVar(&o.packages, "packages", everything, "run only the tests in folders that match this `regexp`")
	flag.StringVar(&o.tests, "run", ".", "run only the tests whose names match this `regexp`")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, &o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "mutate:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o *options) error {
	if o.n < 1 || o.workers < 1 {
		return errors.New("-n and -workers must be at least 1")
	}
	sites, err := allSites()
	if err != nil {
		return err
	}
	sample := draw(sites, o.seed, o.n)
	mutants := map[int]*mutant{}
	for i, s := range sample {
		if o.only.MatchString(s.name) {
			mutants[i] = &mutant{site: s}
		}
	}
	chosen := slices.DeleteFunc(slices.Clone(suites), func(s suite) bool { return !o.packages.MatchString(s.dir) })
	if len(mutants) == 0 || len(chosen) == 0 {
		return errors.New("-only must match a mutant of the sample, and -packages a folder of tests")
	}
	fmt.Printf("%d mutants of %d possible, seed %d\n", len(mutants), len(sites), o.seed)

	// The name is short because tests make Unix sockets under it.
	scratch, err := os.MkdirTemp("", "m")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := compile(ctx, scratch, sample, chosen); err != nil {
		return err
	}
	r := runner{scratch: scratch, mutants: len(sample)}
	h := &hunt{run: r.run, log: os.Stdout, mutants: mutants}
	var tests []test
	for _, s := range chosen {
		listed, err := s.tests(ctx, r, o.tests)
		if err != nil {
			return err
		}
		tests = append(tests, listed...)
	}
	if err = tryAll(ctx, h, tests, o.workers); err == nil {
		h.spare(harmless)
		err = tryAll(ctx, h, tests, o.workers)
	}
	if err != nil {
		err = fmt.Errorf("the run ended before all tests were tried: %w", err)
	}
	return errors.Join(err, h.report(os.Stdout, harmless))
}

func tryAll(ctx context.Context, h *hunt, tests []test, workers int) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for i, t := range tests {
		if running.Err() != nil || len(h.living(h.spared)) == 0 {
			break
		}
		if i > 0 && i%25 == 0 {
			fmt.Printf("at test %d of %d, %d mutants left\n", i, len(tests), len(h.living(h.spared)))
		}
		group.Go(func() error { return h.try(running, t) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
