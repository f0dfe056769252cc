package main

import (
	"context"
	"errors"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/internal/verify/openclawtest"
)

func main() {
	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	if runtime.GOOS != "linux" {
		return errors.New("the benchmark reads /proc, so it runs only on Linux")
	}
	opts, err := parse(args)
	if err != nil {
		return err
	}
	if opts.prepare {
		return prepare(ctx, opts)
	}
	if opts.openClawDir != "" {
		if err := leaveNetwork(ctx); err != nil {
			return err
		}
	}
	scratch, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if opts.load > 0 {
		return runLoad(ctx, opts, scratch, out)
	}
	if opts.search {
		return runSearch(ctx, opts, scratch, out)
	}
	return runSpeed(ctx, opts, scratch, out)
}

// leaveNetwork first fetches what the run needs: Codex, and the CLI's modules.
func leaveNetwork(ctx context.Context) error {
	_, err := codextest.Find(ctx, notice)
	if err := errors.Join(err, build(ctx, os.DevNull)); err != nil {
		return err
	}
	return openclawtest.Isolate()
}

func notice(text string) { log.Print(text) }
