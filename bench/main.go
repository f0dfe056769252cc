package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
)

type options struct {
	seed           uint64
	load           time.Duration
	clients, chats int
}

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
	if os.Getenv(hostVariable) != "" {
		return serveAsHost(ctx)
	}
	opts, err := parse(args)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	return runLoad(ctx, opts, scratch, out)
}

func parse(args []string) (opts options, err error) {
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.Uint64Var(&opts.seed, "seed", codextest.BenchmarkSeed, "seed of the homes and of the load")
	flags.DurationVar(&opts.load, "load", 0, "run the load test for this long, and time nothing")
	flags.IntVar(&opts.clients, "clients", 50, "clients of the load test, those that send among them")
	flags.IntVar(&opts.chats, "chats", 20, "local Chats that stream in the load test")
	if err := flags.Parse(args); err != nil {
		return opts, err
	}
	if flags.NArg() > 0 {
		return opts, fmt.Errorf("%q is no flag; -help lists them", flags.Arg(0))
	}
	return opts, nil
}

func notice(text string) { log.Print(text) }
