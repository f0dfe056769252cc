package main

import (
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

// newThread is the flags that import, copy and rescue share.
type newThread struct {
	Model    string `placeholder:"MODEL" help:"Run the new thread on this model, in place of the source's."`
	Provider string `placeholder:"PROVIDER" help:"Run it on this model provider, in place of the source's."`
	Again    bool   `help:"Make another thread even if this was done before."`
}

// options leaves a node's folder as it was typed, since it is not on this machine.
func (n newThread) options(a *app, host, cwd string) (opts codexsup.NewThread, err error) {
	opts = codexsup.NewThread{Cwd: cwd, Model: n.Model, Provider: n.Provider}
	if n.Again {
		opts.IdempotencyKey = rand.Text()
	}
	if !strings.HasPrefix(host, codexsup.NodeHostPrefix) {
		opts.Cwd, err = a.absolute(cwd)
	}
	return opts, err
}

// takeTime lifts the default timeout, for work that grows with a thread's size.
func (a *app) takeTime() {
	if !a.deadline.firm {
		a.deadline.stop()
	}
}

func (a *app) showProgress(p codexsup.Progress) {
	switch {
	case p.Stage == codexsup.StageMaking:
		a.Status("Codex is making the thread…")
	case p.Total > 0:
		const steps = 1000
		a.Status("%s %s %s of %s", bar(int(min(p.Done, p.Total)*steps/p.Total), steps), p.Stage, size(p.Done), size(p.Total))
	}
}

func (a *app) printMade(made codexsup.Imported, verb, agent string) error {
	return a.print(made, func() {
		a.Out.Printf("%s\n", console.Line(made.ThreadID))
		what := count(made.Turns, "turn")
		if made.Name != "" {
			what = fmt.Sprintf("%q (%s)", made.Name, what)
		}
		if made.Repeated {
			a.hint("An earlier run made this thread already. Add --again to make another.")
		} else {
			a.hint("%s %s as a new thread.", verb, what)
		}
		showRepairs(a.Err, made.Repairs)
		switch {
		case strings.HasPrefix(made.HostID, codexsup.NodeHostPrefix):
			a.hint("Carry on: %s", a.next(withFlags([]string{"continue", made.ThreadID}, "--host", made.HostID, "--agent", agent)...))
		case made.HostID == codexsup.LocalHost:
			a.hint("Carry on: codex resume %s", console.Line(made.ThreadID))
		default:
			a.hint("Carry on: %s", a.next(withFlags([]string{"continue", made.ThreadID, "--full"}, "--host", made.HostID, "--agent", agent)...))
		}
	})
}

func showRepairs(to *console.Stream, repairs []codexsup.Repair) {
	for _, repair := range repairs {
		if repair.Lost {
			to.Paint(console.Yellow, "lost    ")
		} else {
			to.Paint(console.Green, "mended  ")
		}
		to.Printf("%s\n", console.Line(repair.Message))
	}
}

func size(bytes int64) string {
	switch n := float64(bytes); {
	case n >= 1e9:
		return fmt.Sprintf("%.1f GB", n/1e9)
	case n >= 1e6:
		return fmt.Sprintf("%.1f MB", n/1e6)
	}
	return fmt.Sprintf("%d kB", (bytes+999)/1000)
}
