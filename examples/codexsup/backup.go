package main

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/sqlite"
)

func init() {
	register(groupMoving, 80, "backup", "Save the store to a file, even while it is in use.", &backupCommand{})
	register(groupMoving, 90, "restore", "Fill the store from a backup, or from another store's chats.db.", &restoreCommand{})
}

type backupCommand struct {
	File string `arg:"" help:"The file to make."`
}

type restoreCommand struct {
	File    string `arg:"" help:"A backup, or the chats.db of a state folder."`
	Replace bool   `help:"Give up the Chats that the store has now."`
}

type storeCopied struct {
	OK bool `json:"ok"`
}

func (c *backupCommand) Run(ctx context.Context, a *app) error {
	from, err := a.wholeStore(ctx)
	if err != nil {
		return err
	}
	switch err := sqlite.Backup(ctx, from, c.File); {
	case errors.Is(err, fs.ErrExist):
		return usage("%s exists already; name a new file", c.File)
	case errors.Is(err, fs.ErrNotExist):
		return usage("there is no folder for %s; make it first", c.File)
	case err != nil:
		return err
	}
	return a.print(storeCopied{true}, func() {
		a.Out.Printf("Saved the store to %s.\n", c.File)
		a.hint("Codex's threads are not in it. `%s` brings the Chats back.", a.next("restore", c.File))
	})
}

func (c *restoreCommand) Run(ctx context.Context, a *app) error {
	to, err := a.wholeStore(ctx)
	if err != nil {
		return err
	}
	here, err := a.locations()
	if err != nil {
		return err
	}
	if serve, running := findBeacon(here.stateDir); running {
		return codexsup.ErrIneligible.Errorf("the serve with process id %d is using the store; stop it first", serve.PID)
	}
	if err := c.fill(ctx, to); err != nil {
		return err
	}
	return a.print(storeCopied{true}, func() { a.Out.Printf("Restored the store from %s.\n", c.File) })
}

func (c *restoreCommand) fill(ctx context.Context, to store.Store) error {
	err := sqlite.Restore(ctx, to, c.File, func(r store.Reader) error { return c.check(to, r) })
	if errors.Is(err, fs.ErrNotExist) {
		return usage("there is no file %s", c.File)
	}
	return err
}

// check refuses a store that is in use, or that has something to lose.
func (c *restoreCommand) check(s store.Store, r store.Reader) error {
	if vacant, err := store.Vacant(s, r, serveRole); !vacant {
		return cmp.Or[error](err, codexsup.ErrIneligible.Errorf("a serve on another machine is using the store; stop it first"))
	}
	if paired, err := gateway.InStore(r); err != nil || paired && !c.Replace {
		return cmp.Or[error](err, codexsup.ErrConfirmationRequired.Errorf("the store has a Gateway's pairings, which would be lost; back it up, and add --replace"))
	}
	chats, err := r.Chats()
	if len(chats) > 0 && !c.Replace {
		return codexsup.ErrConfirmationRequired.Errorf("the store has Chats, which would be lost; back it up, and add --replace")
	}
	for _, chat := range chats {
		if s.Alive(chat.Claim.Owner) {
			return codexsup.ErrChatBusy.Errorf("the Chat %s is in use; wait for it or stop it", chat.Key)
		}
	}
	return err
}

// wholeStore opens the configured store with no Supervisor, until the command ends.
func (a *app) wholeStore(ctx context.Context) (store.Store, error) {
	if a.URL != "" {
		return nil, usage("this works on the store itself; run it on the Gateway's machine, without --url")
	}
	cfg, err := a.loadConfig()
	if err != nil {
		return nil, err
	}
	if shared, err := a.sharedStore(ctx, cfg); shared != nil || err != nil {
		return shared, err
	}
	here, err := a.locations()
	if err != nil {
		return nil, err
	}
	own, err := sqlite.Open(ctx, here.stateDir)
	if err != nil {
		return nil, err
	}
	a.atExit(own.Close)
	return own, nil
}
