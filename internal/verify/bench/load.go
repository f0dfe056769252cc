package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/config"
	"github.com/codexsup/go-sdk/nodecmd"
)

const (
	loadThreads = 200
	loadNodes   = 3
	// faultPeriod is the mean time between kills, and about a node's stay.
	faultPeriod = 30 * time.Second
)

// load is one run of the load test.
type load struct {
	options
	home    *codextest.Home
	threads []codextest.Thread
	host    *host
	browser browser
	nodes   []*loadNode
	senders []*sender

	mu     sync.Mutex
	random *rand.Rand
	counts map[string]int
}

func runLoad(ctx context.Context, opts options, scratch string, out io.Writer) (err error) {
	hardware := machine()
	l := &load{options: opts, threads: codextest.Varied(opts.seed, loadThreads), random: rand.New(rand.NewPCG(opts.seed, 1)), counts: map[string]int{}}
	if l.home, err = l.streamingHome(ctx, filepath.Join(scratch, "host"), l.threads); err != nil {
		return err
	}
	defer l.home.Close()
	var server way
	defer func() { err = errors.Join(err, server.close()) }()
	if err := l.startServe(ctx, &server, scratch); err != nil {
		return err
	}
	for i := range loadNodes {
		node, err := l.newNode(ctx, scratch, fmt.Sprint("node-", i))
		if err != nil {
			return err
		}
		defer node.home.Close()
		l.nodes = append(l.nodes, node)
	}
	if err := l.openChats(ctx); err != nil {
		return err
	}

	// The first round fills the pools and caches that a server keeps for good.
	before, err := l.round(ctx, min(opts.load/4, faultPeriod))
	if err != nil {
		return err
	}
	clear(l.counts)
	after, err := l.round(ctx, opts.load)
	if err != nil {
		return err
	}
	rows, violations := before.compare(after)
	lost, err := l.audit(ctx)
	if err != nil {
		return err
	}
	violations = append(violations, lost...)
	if after[goroutines] > before[goroutines] {
		l.host.dumpGoroutines()
	}

	fmt.Fprintf(out, "## Load\n\n`serve` for %s with %d clients, %d tabs of the web UI, %d local Chats and %d nodes, seed %d. %s.\n",
		opts.load, opts.clients, opts.tabs, opts.chats, loadNodes, opts.seed, hardware)
	var counts [][]string
	for _, what := range slices.Sorted(maps.Keys(l.counts)) {
		counts = append(counts, []string{what, strconv.Itoa(l.counts[what])})
	}
	printTable(out, "What happened", []string{"", "Count"}, counts)
	printTable(out, "The server at rest", []string{"", "Before", "After", "At most", ""}, rows)
	fmt.Fprintf(out, "\nViolations: %d\n", len(violations))
	for _, violation := range violations {
		fmt.Fprintf(out, "- %s\n", violation)
	}
	return expect(nil, len(violations) == 0, "the load test found %d violations", len(violations))
}

// startServe builds the command and runs its serve, which lets nodes run turns.
func (l *load) startServe(ctx context.Context, server *way, scratch string) error {
	at := site{home: l.home, stateDir: filepath.Join(scratch, "state"), program: filepath.Join(scratch, "codexsup")}
	edit, err := config.AllowNodeCommands(filepath.Join(at.stateDir, "config.json5"), []string{nodecmd.Resume, nodecmd.StreamTurn})
	if err != nil {
		return err
	}
	if _, err := edit.Apply(); err != nil {
		return err
	}
	if err := build(ctx, at.program); err != nil {
		return err
	}
	s, err := server.serve(ctx, at)
	if err != nil {
		return err
	}
	l.host = &host{s}
	l.browser, err = server.signIn(ctx, s)
	return err
}

// period shrinks for a short run, so that it too meets each fault.
func (l *load) period() time.Duration { return min(faultPeriod, l.load/3) }

// reply is what the model says to a message.
func reply(text string) string { return codextest.Echo(text) + strings.Repeat(" and so on", 5) }

func (l *load) streamingHome(ctx context.Context, dir string, threads []codextest.Thread) (*codextest.Home, error) {
	home, err := freshHome(ctx, dir, threads)
	if err == nil {
		home.Model.Script(func(r codextest.Request) codextest.Reply {
			return codextest.SaySlowly(reply(r.UserText()), l.period()/120)
		})
	}
	return home, err
}

func (l *load) count(what string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.counts[what]++
}

func (l *load) below(n int) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.random.IntN(n)
}

// rest sleeps for about mean, and reports whether to go on.
func (l *load) rest(ctx context.Context, mean time.Duration) bool {
	return sleep(ctx, l.about(mean))
}

// about is mean, give or take a half.
func (l *load) about(mean time.Duration) time.Duration {
	return mean * time.Duration(50+l.below(100)) / 100
}

func (l *load) openChats(ctx context.Context) error {
	client, err := l.host.dial(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	open := func(home *codextest.Home, ref codexsup.Ref) error {
		chat, err := client.Continue(ctx, ref)
		l.senders = append(l.senders, &sender{load: l, home: home, key: chat.Key, number: len(l.senders)})
		return err
	}
	for _, thread := range l.threads[:l.chats] {
		if err := open(l.home, codexsup.Ref{ThreadID: thread.ID}); err != nil {
			return err
		}
	}
	return l.withNodes(ctx, func() error {
		for _, node := range l.nodes[1:] {
			if err := open(node.home, codexsup.Ref{HostID: node.hostID, ThreadID: node.threads[0].ID}); err != nil {
				return err
			}
		}
		return nil
	})
}

// round applies the load for a time. Then every Chat must run a turn again, which a search must find.
func (l *load) round(ctx context.Context, length time.Duration) (vitals, error) {
	log.Printf("load for %s", length)
	running, stop := context.WithTimeout(ctx, length)
	defer stop()
	work := []func() error{func() error { return l.killCodex(running) }}
	for _, s := range l.senders {
		work = append(work, func() error { return s.keepSending(ctx, running) })
	}
	for range l.clients - len(l.senders) {
		work = append(work, func() error { return l.keepReading(running) })
	}
	for range l.tabs {
		work = append(work, func() error { return l.keepBrowsing(running) })
	}
	for _, node := range l.nodes {
		work = append(work, func() error { return l.comeAndGo(running, node) })
	}
	if err := together(work); err != nil {
		return nil, err
	}

	work = []func() error{func() error { return until(ctx, time.Second, l.readTranscript) }}
	for _, s := range l.senders {
		work = append(work, func() error { return s.recover(ctx) })
	}
	if err := l.withNodes(ctx, func() error { return cmp.Or(together(work), l.searchEachChat(ctx)) }); err != nil {
		return nil, err
	}
	l.browser.client.CloseIdleConnections()
	return l.host.vitalsAtRest(ctx)
}

func (l *load) killCodex(running context.Context) error {
	for l.rest(running, l.period()) {
		children := l.host.codexChildren()
		if len(children) == 0 {
			continue
		}
		victim, err := os.FindProcess(int(children[l.below(len(children))]))
		if err != nil {
			return err
		}
		if victim.Kill() == nil {
			l.count("Codex processes killed")
		}
		_ = victim.Release()
	}
	return nil
}
