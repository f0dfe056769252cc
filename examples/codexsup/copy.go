package main

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

func init() {
	register(groupMoving, 30, "copy", "Copy a thread to another host.", &copyCommand{})
}

type copyCommand struct {
	Target oneTarget `embed:""`
	To     string    `required:"" placeholder:"HOST" help:"The host that gets the copy: its id or name, or local."`
	Cwd    string    `required:"" placeholder:"DIR" help:"The folder on that host that the copy works in."`
	New    newThread `embed:""`
}

func (c *copyCommand) Run(ctx context.Context, a *app) error {
	if c.To == "" {
		return usage("--to is blank; name the host that gets the copy")
	}
	service, ref, err := c.Target.thread(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	to := place{Host: c.To, Agent: ref.Agent}
	if err := to.resolve(ctx, service); err != nil {
		return err
	}
	opts := codexsup.CopyOptions{To: to.Host, Progress: a.showProgress}
	if opts.NewThread, err = c.New.options(a, to.Host, c.Cwd); err != nil {
		return err
	}
	a.takeTime()
	made, err := service.Copy(ctx, ref, opts)
	if err != nil {
		return err
	}
	if !a.JSON && !made.Repeated {
		a.hint(staysBehind)
	}
	return a.printMade(made, "Copied", ref.Agent)
}
