package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupStart, 10, "demo", "See it work on sample threads, with no account.", &demoCommand{})
}

type demoCommand struct {
	Serve bool `help:"Show the web UI, with a paired node, until Ctrl-C."`
}

// demoWidth lays the tour out for reading when it goes to a file or a pipe.
const demoWidth = 110

func (c *demoCommand) Run(ctx context.Context, a *app) error {
	if a.URL != "" || a.Config != "" || a.JSON {
		return usage("the demo is a tour for a person, in a home of its own; leave out --url, --config and --json")
	}
	home, threads, err := a.enterDemoHome(ctx)
	if err != nil {
		return err
	}
	a.Out.Printf("This runs the real Codex in a throwaway home, with sample threads and a scripted model.\n")
	a.Out.Printf("It needs no account, and leaves your own threads and settings alone.\n")
	if c.Serve {
		a.Token = "" // the user's own has no place here
		return a.serveDemo(ctx, home)
	}
	return a.tour(ctx, home, threads)
}

// enterDemoHome points this process at a throwaway home until the command ends.
func (a *app) enterDemoHome(ctx context.Context) (*codextest.Home, []codextest.Thread, error) {
	dir, err := os.MkdirTemp("", "codexsup-demo")
	if err != nil {
		return nil, nil, err
	}
	a.atExit(func() error { return os.RemoveAll(dir) })
	home, err := a.demoHome(ctx, dir)
	if err != nil {
		return nil, nil, err
	}
	home.Work = filepath.Join(home.User, "src")
	threads, err := home.Samples(time.Now())
	if err != nil {
		return nil, nil, err
	}
	if err := home.Store(threads); err != nil {
		return nil, nil, err
	}
	// These could point the demo at the user's own App Server or Gateway.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OPENCLAW_") || name == "CODEXSUP_TOKEN" {
			if err := os.Unsetenv(name); err != nil {
				return nil, nil, err
			}
		}
	}
	for _, variable := range append(home.Env(), "USERPROFILE="+home.User, "CODEXSUP_HOME="+filepath.Join(dir, "state")) {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			return nil, nil, err
		}
	}
	return home, threads, nil
}

func (a *app) demoHome(ctx context.Context, dir string) (*codextest.Home, error) {
	home, err := codextest.CreateHome(ctx, dir, func(notice string) { a.warn("%s", notice) })
	if err != nil {
		return nil, err
	}
	a.atExit(func() error { home.Close(); return nil })
	home.Model.Script(demoReply)
	return home, nil
}

func demoReply(request codextest.Request) codextest.Reply {
	const pace = 25 * time.Millisecond
	switch {
	case !request.AfterTool:
		return codextest.SaySlowly("I will add that to the changelog.", pace).
			Then(codextest.Command("echo 'Fixed: a retry no longer charges twice.' | tee -a CHANGELOG.md"))
	case strings.Contains(request.ToolOutputs[len(request.ToolOutputs)-1], "rejected"):
		return codextest.SaySlowly("You declined, so I left `CHANGELOG.md` as it was.", pace)
	}
	return codextest.SaySlowly("Done: `CHANGELOG.md` now mentions the fix. I am a scripted model, so that is all I know how to do.", pace)
}

// tour runs real command lines, and fails unless each ends as it should.
func (a *app) tour(ctx context.Context, home *codextest.Home, threads []codextest.Thread) error {
	if a.Out.Width == 0 {
		a.Out.Width = demoWidth
	}
	// The tour is one text, in order.
	a.Err = a.Out
	a.Script("y")
	var failure error
	step := func(caption string, want int, args ...string) {
		if failure != nil {
			return
		}
		a.Out.Paint(console.Dim, "\n# %s\n", caption)
		a.Out.Paint(console.Bold, "$ %s\n", commandText(args...))
		if got := run(ctx, a.Console, args); got != want {
			failure = codexsup.ErrUnavailable.Errorf("the demo stopped, because `codexsup %s` exited with %d and not %d", args[0], got, want)
		} else {
			failure = a.Out.Failure()
		}
	}
	source := codexsup.ShortID(threads[0].ID)
	step("List the newest threads.", statusDone, "sessions", "--limit", "8")
	step("Search their titles.", statusDone, "sessions", "--search", "billing")
	step("Read one.", statusDone, "transcript", source)
	step("Continue it. That makes a Chat, and the thread itself is never written to.", statusDone, "continue", source)
	archive := []string{"archive", source, "--confirm-no-other-runner"}
	step("A gate refuses to archive the source while its Chat still needs it.", statusRefused, archive...)
	if failure != nil {
		return failure
	}
	key, err := onlyChat(ctx)
	if err != nil {
		return err
	}
	step("Send a message. Codex asks before it runs a command; the demo answers for you.", statusDone, "chat", shortKey(key), "Note the fix in the changelog.")
	step("The Chat now has a Codex thread of its own.", statusDone, "chats")
	step("So the source can be archived.", statusDone, archive...)
	step("Preview a bulk archive.", statusDone, "archive", "--older-than", "7d", "--dry-run")
	if failure != nil {
		return failure
	}
	if waiting, err := a.leaveWaiting(ctx, home); err != nil {
		a.warn("\nThe rest of the tour needs Codex's daemon, which did not start here: %v", err)
	} else if err := tourWaiting(ctx, waiting, step); err != nil {
		return cmp.Or(failure, err)
	}
	if failure == nil {
		a.Out.Printf("\nThat is the tour. Try `codexsup status` and `codexsup sessions` on your own threads, or `codexsup demo --serve` for the web UI.\n")
	}
	return failure
}

// onlyChat returns the key that a person would copy from the screen.
func onlyChat(ctx context.Context) (string, error) {
	sup, err := codexsup.Open(ctx, codexsup.Options{})
	if err != nil {
		return "", err
	}
	defer sup.Close()
	chats, err := sup.Chats(ctx)
	if err != nil {
		return "", err
	}
	return chats[0].Key, nil
}
