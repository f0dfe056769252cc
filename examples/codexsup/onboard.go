package main

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup/config"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/onboard"
)

func init() {
	register(groupSetup, 20, "onboard", "Find Codex, check it, and switch supervision on.", &onboardCommand{})
}

type onboardCommand struct{}

// onboardStatus leaves out the outcomes with supervision on. A choice that the
// file records is a refusal.
var onboardStatus = map[onboard.Outcome]int{
	onboard.LeftOff: statusRefused, onboard.NeedsMigration: statusRefused,
	onboard.NotFound: statusFailed, onboard.CheckFailed: statusFailed,
}

func (onboardCommand) Run(ctx context.Context, a *app) error {
	if a.URL != "" {
		return usage("onboard sets up this machine; leave out --url")
	}
	here, err := a.locations()
	if err != nil {
		return err
	}
	a.deadline.allow(listTimeout)
	a.deadline.start()
	report, err := onboard.Run(ctx, onboard.Options{ConfigPath: here.config, OnStarting: a.showStarting()})
	if err != nil {
		return err
	}
	if err := a.print(report, func() { a.showOnboarding(report) }); err != nil || onboardStatus[report.Outcome] == statusDone {
		return err
	}
	return shown{onboardStatus[report.Outcome]}
}

func (a *app) showOnboarding(r onboard.Report) {
	a.warnOf(config.Config{Warnings: r.Warnings})
	if r.Version != "" {
		a.Out.Printf("%s\n", console.Line("Found Codex "+r.Version+" "+r.Command))
	}
	if r.Reason != "" {
		a.Out.Paint(console.Yellow, "Nothing was changed: %s\n", r.Reason)
		return
	}
	if r.CodexHome != "" {
		threads := count(r.Threads, "thread")
		if r.More {
			threads = "more than " + threads
		}
		a.Out.Printf("It answers, and lists %s in %s.\n", threads, r.CodexHome)
	}
	a.Out.Quote(r.Diff, console.DiffLook)
	a.Out.Paint(console.Green, "Supervision is on in %s.\n", r.ConfigPath)
	if r.BackupPath != "" {
		a.Out.Printf("The old file is %s.\n", r.BackupPath)
	}
	a.hint("Next: %s", a.next("sessions"))
}
