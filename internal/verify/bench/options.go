package main

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
)

type options struct {
	seed               uint64
	threads            []int
	only               []string
	repeat             int
	budget             time.Duration
	cache, openClawDir string
	baseline           string
	prepare, search    bool
	baselineOnly       bool

	load                 time.Duration
	clients, chats, tabs int
}

// mostRepeats is what the smallest home has threads for.
const mostRepeats = 15

func parse(args []string) (options, error) {
	o, parts := options{threads: []int{50, 5000, 50000}}, []string{"costs", "openclaw"}
	for _, subject := range interfaces {
		parts = append(parts, subject.part)
	}
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.Uint64Var(&o.seed, "seed", codextest.BenchmarkSeed, "seed of the homes and of the load")
	flags.Func("threads", "sizes of the homes (default 50,5000,50000)", o.setThreads)
	flags.Func("only", "parts to run, of "+strings.Join(parts, ","), func(list string) error {
		o.only = strings.Split(list, ",")
		unknown := slices.ContainsFunc(o.only, func(part string) bool { return !slices.Contains(parts, part) })
		return expect(nil, !unknown, "the parts are %s", strings.Join(parts, ","))
	})
	flags.IntVar(&o.repeat, "repeat", 9, "repetitions of each call; quick ones get more")
	flags.DurationVar(&o.budget, "budget", 12*time.Second, "time after which a step is not repeated again; paging through a catalog is given up after eight times that")
	flags.StringVar(&o.cache, "cache", "", "folder that keeps the homes (default: in the user's cache folder)")
	flags.BoolVar(&o.prepare, "prepare", false, "only make the homes")
	flags.BoolVar(&o.search, "search", false, "measure search and the catalog's start, and nothing else; needs ripgrep")
	flags.StringVar(&o.openClawDir, "openclaw", "", "compare with the OpenClaw in this `folder`, where npm has installed openclaw and @openclaw/codex")
	flags.StringVar(&o.baseline, "baseline", "", "compare with this earlier codexsup `program`")
	flags.BoolVar(&o.baselineOnly, "baseline-only", false, "with -baseline, leave out the trials beside bare Codex")
	flags.DurationVar(&o.load, "load", 0, "run the load test for this long, and time nothing")
	flags.IntVar(&o.clients, "clients", 50, "clients of the load test, those that send among them")
	flags.IntVar(&o.chats, "chats", 20, "local Chats that stream in the load test")
	flags.IntVar(&o.tabs, "tabs", 8, "open tabs of the web UI in the load test")
	err := flags.Parse(args)
	err = expect(err, flags.NArg() == 0, "%q is no flag; -help lists them", flags.Arg(0))
	err = expect(err, 1 <= o.repeat && o.repeat <= mostRepeats, "-repeat is from 1 to %d", mostRepeats)
	err = expect(err, 1 <= o.chats && o.chats <= loadThreads, "-chats is from 1 to %d", loadThreads)
	err = expect(err, o.load == 0 || o.load >= time.Second, "-load is at least 1s")
	err = expect(err, o.baseline != "" || !o.baselineOnly, "-baseline-only needs -baseline")
	return o, expect(err, o.openClawDir != "" || !slices.Contains(o.only, "openclaw"), "-only openclaw needs -openclaw")
}

func (o *options) setThreads(list string) error {
	o.threads = nil
	for text := range strings.SplitSeq(list, ",") {
		size, err := strconv.Atoi(text)
		if err != nil || size < pageSize {
			return fmt.Errorf("a size is a number, %d or more", pageSize)
		}
		o.threads = append(o.threads, size)
	}
	slices.Sort(o.threads)
	o.threads = slices.Compact(o.threads)
	return nil
}
