package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/rollout"
)

// diagnoseThread reports on the thread in the first of the hosts that has it.
func (s *Doctor) diagnoseThread(ctx context.Context, d *report, a *homes.Agent, hosts []homes.Host, given string) error {
	id, err := target.ThreadID(given)
	if err != nil {
		return err
	}
	for i, host := range hosts {
		lease, dir, err := host.ReadFiles(ctx)
		if err != nil {
			if d.unreachable(host, err); i == 0 {
				return nil
			}
			continue
		}
		defer lease.Release()
		t, err := s.Targets.Complete(ctx, target.Target{Agent: a, HostID: host.ID, Home: host.Home, Thread: id})
		if errors.Is(err, api.ErrNotFound) {
			continue
		} else if err != nil {
			return err
		}
		c := threadCheck{report: d, s: s, host: host, conn: lease.Conn, dir: dir, id: t.Thread}
		if c.run(ctx) {
			s.checkChats(ctx, d, t.Thread)
			if i > 0 {
				d.warn("host", fmt.Sprintf("Name its host, %s.", host.ID), "The thread is in another home, %s", host.Label)
			}
			return nil
		}
	}
	d.fail("thread", "Check the id and CODEX_HOME; for a thread on a paired node, name that host. If the rollout was deleted, only a backup can bring it back.", "No Codex home here has thread %s, in its database or as a file", id)
	s.checkChats(ctx, d, id)
	return nil
}

// threadCheck is the diagnosis of one thread in one home.
type threadCheck struct {
	*report
	s       *Doctor
	host    homes.Host
	conn    *appserver.Conn
	dir, id string
}

// run reports whether the home has any trace of the thread.
func (c threadCheck) run(ctx context.Context) (found bool) {
	thread, err := c.conn.ReadThread(ctx, c.id)
	if err != nil {
		path := c.findFile()
		if path == "" && errors.Is(err, appserver.ErrNoThread) {
			return false
		}
		c.broken("thread", "Codex cannot read thread %s: %v", c.id, err)
		c.checkRollout(ctx, path)
		return true
	}
	if c.moved(c.host, thread) {
		return true
	}
	if c.host.RolloutGone(thread) {
		c.fail("thread", "Put the file back from a backup.", "Codex's database has thread %s, but its rollout %s is gone", c.id, thread.Path)
		return true
	}
	c.checkListing(ctx, thread)
	c.checkTurns(ctx, thread)
	c.checkRollout(ctx, thread.Path)
	if lock := holder.Of(c.dir, c.id); lock.Held {
		who := "Another process"
		if lock.PID != 0 {
			who = fmt.Sprintf("%s (pid %d)", lock.Program, lock.PID)
		}
		c.warn("holder", "It can be read, followed and continued. Close it there before you archive or resume it.", "%s has the thread open", who)
	}
	if c.dir != "" && thread.Cwd != "" && !homes.IsDir(thread.Cwd) {
		c.warn("folder", "It can be read. To run a turn, continue it in another folder.", "The thread's folder %s is gone", thread.Cwd)
	}
	return true
}

const rescueAdvice = "Rescue it, which makes a working new thread from what is left and never touches this one."

func (c threadCheck) broken(check, format string, args ...any) {
	c.fail(check, rescueAdvice+" Or restore its rollout from a backup, or update Codex if a newer one wrote it.", format, args...)
	c.then(api.StepRescue, c.id)
}

func (c threadCheck) findFile() string {
	if c.dir == "" {
		return ""
	}
	for _, folder := range []string{catalog.Sessions, catalog.Archive} {
		for file := range catalog.Files(filepath.Join(c.dir, folder)) {
			if file.ID() == c.id {
				return file.Path()
			}
		}
	}
	return ""
}

func (c threadCheck) checkListing(ctx context.Context, thread appserver.Thread) {
	unlisted := func(format string, args ...any) {
		c.warn("thread", "Its transcript can be read all the same.", format, args...)
		c.then(api.StepTranscript, c.id)
	}
	var made bool
	err := c.s.Store.Read(ctx, func(r store.Reader) (err error) {
		made, err = r.Made(model.Place{Host: c.host.HomeID, Thread: c.id})
		return err
	})
	switch {
	case err != nil:
		c.s.checkStore(ctx, c.report)
	case thread.Archived():
		c.warn("thread", "Unarchive it.", "Thread %s is archived, so it is not listed and cannot be read", c.id)
		c.then(api.StepUnarchive, c.id)
	case made:
		c.pass("thread", "Thread %s was made for a Chat, so it is not listed", c.id)
	case thread.ParentThreadID != "":
		unlisted("Thread %s was spawned by thread %s, so it is not listed", c.id, thread.ParentThreadID)
	case !thread.Source.Interactive():
		c.warn("thread", "Its transcript can be read, and it can be continued in full.", "Thread %s has the source %q, and only interactive threads are listed", c.id, thread.Source)
		c.then(api.StepTranscript, c.id)
	case !thread.HasPreview:
		unlisted("Thread %s has no prompt with text, as when only an attachment was pasted, so Codex does not list it", c.id)
	default:
		c.pass("thread", "Thread %s is in the catalog of %s", c.id, c.host.Label)
	}
}

func (c threadCheck) checkTurns(ctx context.Context, thread appserver.Thread) {
	if thread.Archived() {
		return
	}
	page, err := c.conn.ListTurns(ctx, appserver.TurnsParams{ThreadID: c.id, Limit: 1})
	switch {
	case errors.Is(err, appserver.ErrTooLarge), page.Size > api.MaxTranscriptBytes:
		c.warn("turns", "Read that turn in Codex. The transcript gives a cursor past it.", "The newest turn is over 20 MiB")
	case err != nil && !errors.Is(err, appserver.ErrNotMaterialized):
		c.broken("turns", "Codex cannot read the turns: %v", err)
	case len(page.Turns) == 0 && homes.LacksHistory(thread):
		c.fail("turns", fmt.Sprintf("Open it once with `codex resume %s`.", c.id), "Codex shows no turns, as after the rollout was copied from another home")
	case len(page.Turns) == 0:
		c.pass("turns", "The thread has no turns")
	case page.Turns[0].Error != nil && strings.Contains(page.Turns[0].Error.Message, "encrypted"):
		c.warn("turns", rescueAdvice, "The newest turn failed on encrypted content in the history, as after a change of account or provider")
		c.then(api.StepRescue, c.id)
	default:
		c.pass("turns", "Codex reads its turns")
	}
}

func (c threadCheck) checkRollout(ctx context.Context, path string) {
	if c.dir == "" || path == "" {
		return
	}
	const heavy = 256 << 20
	if info, err := os.Stat(path); err == nil && info.Size() > heavy {
		c.warn("rollout", rescueAdvice, "%s has %d MiB, and Codex needs about that much memory to open it", path, info.Size()>>20)
		c.then(api.StepRescue, c.id)
	}
	file := rollout.File{Home: c.dir, Path: path, ThreadID: c.id}
	faults, err := rollout.Inspect(ctx, file)
	// checkListing has told of this one.
	faults = slices.DeleteFunc(faults, func(f rollout.Damage) bool { return f.Kind == rollout.NoUserMessage })
	for _, fault := range faults {
		c.broken("rollout", "%s: %s", path, fault)
	}
	if len(faults) > 0 {
		return
	}
	// A fork or side question makes this read, whose errors name the way out.
	if _, unfit := rollout.Observe(ctx, file); unfit != nil && !errors.Is(unfit, rollout.ErrNoSelection) {
		c.warn("rollout", "Messages can be sent all the same.", "%s serves for no fork or side question: %v", path, unfit)
	} else if err != nil {
		c.warn("rollout", "Codex may read it all the same.", "%s was not checked to its end: %v", path, err)
	} else {
		c.pass("rollout", "%s is sound", path)
	}
}
