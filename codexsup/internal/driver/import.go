package driver

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/syncx"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/rollout"
)

// Origin is a staged rollout, and how the thread that is made from it is to run.
type Origin struct {
	// ID is the id in the file's header.
	ID, Path                string
	Size                    int64
	Cwd, Name               string
	Model, Provider, Effort string
	// Rescued is the rollout that the file was made from, if that is in the same home.
	Rescued *rollout.File
}

// forkRate is the least that Codex is taken to fork in a second, in bytes.
const forkRate = 8 << 20

func (f Origin) forkTime() time.Duration { return time.Duration(f.Size/forkRate) * time.Second }

// importing is what an import's operation keeps.
type importing struct {
	Origin
	// client has the App Server that the operation shares with no other.
	client *appserver.Client
	// since is when the oldest fork that is unsettled was announced.
	since time.Time
	// sent means that this operation's own fork is the unsettled one.
	sent bool
}

// Import has Codex make a thread from the origin, unless an earlier call has.
func (s *Driver) Import(ctx context.Context, on target.Target, origin Origin) (thread string, earlier bool, _ error) {
	on.Thread = origin.ID
	o := s.OnThread(ctx, model.Import, on)
	// A fork takes several times the file's size in memory, and ending the process gives that back.
	options := on.Home.Options
	options.RequestTimeout = max(options.RequestTimeout, time.Minute) + origin.forkTime()
	o.importing = &importing{Origin: origin, client: appserver.NewClient(options)}
	defer o.importing.client.Close()
	err := o.Run()
	if errors.Is(err, api.ErrUncertain) {
		err = api.ErrUncertain.Errorf("no answer came from Codex; do the same again, which gives one copy either way").Because(err)
	}
	if err != nil {
		return "", false, err
	}
	return o.Verdict.Subject, o.Verdict.Earlier, nil
}

type importNote struct {
	model.Imported
	Since time.Time
}

var importNotes = store.Notes[importNote]{Kind: "import"}

func (l *ledger) Import(p model.Place) model.Imported {
	note, _, err := importNotes.Get(l.tx, "", p.Host+" "+p.Thread)
	if l.ok(err) && note.Unsettled {
		l.o.importing.since = note.Since
	}
	return note.Imported
}

func (l *ledger) PutImport(p model.Place, imported model.Imported) {
	if l.o.importing.since.IsZero() {
		l.o.importing.since = time.Now()
	}
	l.ok(importNotes.Put(l.tx, "", p.Host+" "+p.Thread, importNote{imported, l.o.importing.since}))
}

func (o *operation) connectAlone(e model.Effect) model.Result {
	return failure(o.use(e.Route, func(*homes.Home) *appserver.Client { return o.importing.client }))
}

// findCopy waits for as long as an earlier App Server could still be forking.
// A private one is killed soon after its host dies, and our own has been closed.
func (o *operation) findCopy(e model.Effect) model.Result {
	patience := quietWait
	if o.home.Shared() {
		patience += o.importing.forkTime()
	} else if o.importing.sent {
		patience = 0
	}
	dir := o.home.Files(o.Lease.Conn)
	for deadline := time.Now().Add(patience); ; {
		over := !time.Now().Before(deadline)
		forks, err := rollout.ForksOf(o.ctx, dir, e.Thread, o.importing.since)
		if err != nil {
			return failure(api.ErrUnavailable.Errorf("the Codex home cannot be searched for an earlier copy, so no other was made; try again").Because(err))
		}
		var half string
		for _, fork := range forks {
			if fork.Configured {
				return model.Result{Thread: fork.ThreadID, Found: true}
			}
			half = fork.ThreadID
		}
		if over || half != "" && !o.heldIn(dir, half) {
			return model.Result{Thread: half}
		}
		if err := syncx.Sleep(o.ctx, quietWait/30); err != nil {
			return failure(err)
		}
	}
}

// forkFile gives the new thread the policy that the user's configuration has
// for its folder. A rescued one stays within that of its source.
func (o *operation) forkFile(e model.Effect) model.Result {
	origin := o.importing
	config, err := o.Lease.ReadConfig(o.ctx, origin.Cwd)
	if err == nil && origin.Rescued != nil {
		o.Chat.Limit, err = sourceLimit(o.ctx, *origin.Rescued)
	}
	limit, unread := o.limit()
	if err = cmp.Or(err, unread); err != nil {
		return notSent(explain.Native(err, ""))
	}
	overrides := config.Narrow(config.Policy, limit).Loading(appserver.Overrides{Model: origin.Model, ModelProvider: origin.Provider, Cwd: origin.Cwd})
	origin.sent = true
	loaded, err := o.Lease.ForkFile(o.s.Life.Alive, o.fence(e), origin.Path, withEffort(overrides, origin.Effort))
	if appserver.LacksProvider(err) {
		return failure(api.ErrInvalidArgument.Errorf("the thread runs on the model provider %q, which this Codex does not have; add it to config.toml, or name another provider", origin.Provider))
	}
	result := o.wrote(model.Effect{}, err)
	result.Thread = loaded.Thread.ID
	return result
}

// nameCopy leaves alone a name that someone has given since a crash. Reading
// the thread also puts it in Codex's index, if the crash came before that.
func (o *operation) nameCopy(e model.Effect) model.Result {
	thread, err := o.Lease.ReadThread(o.ctx, e.Thread)
	if err != nil {
		return misread(e, err)
	}
	if thread.Name == "" && o.importing.Name != "" {
		err = o.Lease.RenameThread(o.s.Life.Alive, o.fence(e), e.Thread, o.importing.Name)
	}
	return o.wrote(e, err)
}
