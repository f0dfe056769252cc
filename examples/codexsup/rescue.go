package main

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

func init() {
	register(groupMoving, 40, "rescue", "Make a working thread from one that Codex cannot open or run.", &rescueCommand{})
	stepCommands[codexsup.StepContinueFull] = []string{"continue", "THREAD", "--full"}
	stepCommands[codexsup.StepRescue] = []string{"rescue", "THREAD"}
}

type rescueCommand struct {
	Target oneTarget `embed:""`
	DryRun bool      `help:"List the repairs and losses, and make nothing."`
	Cwd    string    `placeholder:"DIR" help:"The folder that the new thread works in (default: the original's)."`
	New    newThread `embed:""`
}

func (c *rescueCommand) Run(ctx context.Context, a *app) error {
	service, ref, err := c.Target.thread(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	opts := codexsup.RescueOptions{DryRun: c.DryRun}
	if opts.NewThread, err = c.New.options(a, ref.HostID, c.Cwd); err != nil {
		return err
	}
	a.takeTime()
	a.Status("Reading the rollout…")
	made, err := service.Rescue(ctx, ref, opts)
	if err != nil {
		return err
	}
	if len(made.Repairs) == 0 && !a.JSON {
		a.hint("Its rollout needs no repair. A new thread still helps if Codex's index of it is wrong.")
	}
	if !c.DryRun {
		return a.printMade(made, "Rescued", ref.Agent)
	}
	return a.print(made, func() {
		showRepairs(a.Out, made.Repairs)
		a.hint("A rescue would give a new thread of %s. Nothing was changed.", count(made.Turns, "turn"))
	})
}
