// Command check searches the protocol for a broken invariant. It prints what it
// covered and the Chat state diagram that it saw, or a shortest counterexample.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/model/check"
)

// long trades faults for operations. The last search takes most of the time.
var long = []check.Bounds{{Operations: 1, Faults: 4}, {Operations: 2, Faults: 2}, {Operations: 3, Faults: 1}}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "check:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("check", flag.ExitOnError)
	operations := flags.Int("operations", 2, "operations that race, from 1 to 3")
	faults := flags.Int("faults", 1, "faults in one run, from 0 to 5")
	scenes := flags.String("scenes", "", "search only these, with commas between: "+strings.Join(check.Scenes(), ", "))
	workers := flags.Int("workers", 1, "cases to search at once")
	limit := flags.Duration("limit", 2*time.Hour, "give up after this long")
	useLong := flags.Bool("long", false, "run the long searches, in place of -operations and -faults")
	replay := flags.String("replay", "", "run the transcript in this `file` instead of searching")
	_ = flags.Parse(args) // it exits on an error
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; see -help", flags.Arg(0))
	}
	if *replay != "" {
		return replayFile(*replay, out)
	}

	searches := []check.Bounds{{Operations: *operations, Faults: *faults}}
	if *useLong {
		searches = long
	}
	ctx, cancel := context.WithTimeout(ctx, *limit)
	defer cancel()
	var diagram check.Diagram
	for _, bounds := range searches {
		bounds.Workers = *workers
		bounds.Scenes = strings.FieldsFunc(*scenes, func(r rune) bool { return r == ',' })
		start := time.Now()
		report, err := check.Search(ctx, bounds)
		if report.Violation != nil {
			fmt.Fprint(out, report.Violation.Transcript)
			return report.Violation
		}
		if report.Planned == 0 {
			return err
		}
		fmt.Fprintf(out, "operations %d, faults %d: %d of %d cases, %d states, %d moves, %d recoveries, depth %d, %v\n",
			bounds.Operations, bounds.Faults, report.Cases, report.Planned, report.States, report.Moves,
			report.Recoveries, report.Depth, time.Since(start).Round(time.Millisecond))
		if err != nil {
			return fmt.Errorf("the search is incomplete (%w); raise -limit or lower the bounds", err)
		}
		diagram = report.Diagram
	}
	fmt.Fprintf(out, "All %d invariants hold.\n\n%s", len(check.Invariants()), diagram.Mermaid())
	return nil
}

func replayFile(path string, out io.Writer) error {
	script, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	transcript, err := check.Replay(string(script))
	fmt.Fprint(out, transcript)
	return err
}
