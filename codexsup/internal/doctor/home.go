package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/internal/catalog"
)

// checkAnswering asks each Codex that is running for a sign of life. One that
// has hung is replaced by the time that this returns.
func (s *Doctor) checkAnswering(ctx context.Context, d *report) {
	var asking sync.WaitGroup
	var reporting sync.Mutex
	for _, h := range s.Homes.Current().ByConnection {
		for _, client := range []*appserver.Client{h.Reader, h.Runner} {
			lease, running := client.Running()
			if !running {
				continue
			}
			asking.Go(func() {
				defer lease.Release()
				if err := lease.Ping(ctx); !errors.Is(err, appserver.ErrUnresponsive) {
					return
				}
				reporting.Lock()
				defer reporting.Unlock()
				d.hung(h, lease.Conn)
			})
		}
	}
	asking.Wait()
}

func (d *report) hung(h *homes.Home, conn *appserver.Conn) {
	if h.Shared() {
		d.fail("codex", "Restart that App Server.", "The App Server that is reached over %s has stopped answering", h.Server.Transport)
		return
	}
	d.warn("codex", "Send again any message whose turn was cut short.",
		"The Codex for %s (pid %d) had stopped answering, so it was ended, and a new one takes its place", h.Dir, conn.Info().PID)
}

// unreachable says why a home's App Server gave no connection.
func (d *report) unreachable(host homes.Host, err error) {
	const install = "Install or update it with `npm install -g @openai/codex`, or set CODEX_BIN."
	cause := err
	if inner := errors.Unwrap(err); inner != nil {
		cause = inner
	}
	_, _, missing := host.Options.Executable()
	switch {
	case !host.Shared() && missing != nil:
		d.fail("codex", install, "Codex was not found as %q", cmp.Or(host.Options.Command, os.Getenv("CODEX_BIN"), "codex"))
	case errors.Is(err, appserver.ErrUnsupportedVersion):
		d.fail("codex", install, "Codex is too old: %v", cause)
	case host.Shared():
		d.fail("codex", "Start that App Server, or check appServer.url and its token.", "The App Server of %s cannot be reached: %v", host.Label, cause)
	case homes.IsDir(host.Dir):
		d.fail("codex", "Run `codex` with CODEX_HOME set to that folder, and mend what it reports.", "Codex does not start in %s: %v", host.Dir, cause)
	}
	if !host.Shared() && !homes.IsDir(host.Dir) {
		d.fail("home", "Run `codex` once to make one, put it back, or set CODEX_HOME.", "There is no Codex home at %s", host.Dir)
	}
}

func (d *report) checkHome(ctx context.Context, host homes.Host, first bool) {
	lease, dir, err := host.ReadFiles(ctx)
	if err != nil {
		if first || !errors.Is(err, appserver.ErrNotInstalled) {
			d.unreachable(host, err)
		}
		return
	}
	defer lease.Release()
	if path, _, _ := host.Options.Executable(); host.Shared() {
		d.pass("codex", "Codex %s, reached over %s", lease.Info().Version, host.Server.Transport)
	} else if first {
		d.pass("codex", "Codex %s at %s", lease.Info().Version, path)
	}

	if needed, _ := lease.NeedsLogin(ctx); needed && first {
		d.warn("login", "Run `codex login`. The next turn uses the new login.", "Codex is not logged in, so its threads can be read but no turn can run")
	}

	listed := map[string]bool{}
	for thread, err := range catalog.Threads(ctx, lease.Conn, appserver.ListParams{}) {
		if errors.Is(err, appserver.ErrUnresponsive) {
			d.hung(host.Home, lease.Conn)
			d.warn("home", "Ask for another diagnosis.", "%s was not checked, since its Codex hung", host.Label)
			return
		} else if err != nil {
			d.fail("home", "Run `codex resume` to see whether Codex itself can list them.", "%s: the threads cannot be listed: %v", host.Label, err)
			return
		}
		listed[thread.ID] = true
	}
	if dir == "" {
		d.pass("home", "%s lists %s; its files cannot be seen from here", host.Label, threadCount(len(listed)))
		return
	}
	d.pass("home", "%s at %s lists %s", host.Label, dir, threadCount(len(listed)))

	unlisted := map[string]bool{}
	for file := range catalog.Files(filepath.Join(dir, catalog.Sessions)) {
		if !listed[file.ID()] && !file.Programmatic() {
			unlisted[file.ID()] = true
		}
	}
	restored, left, err := host.Catalog.Pager.Adopt(ctx, lease.Conn, slices.Sorted(maps.Keys(unlisted)))
	if err != nil {
		d.fail("index", "Try again.", "%s: the files cannot be held against Codex's database: %v", host.Label, err)
	}
	if len(restored) > 0 {
		d.warn("index", "Nothing: Codex has read the files now, and lists them from here on.",
			"%s: Codex's database lacked %s with a rollout on disk, as after a restore, such as %s", host.Label, threadCount(len(restored)), restored[0])
	}
	if len(left) > 0 {
		d.explainUnlisted(ctx, host, lease.Conn, left)
	}
	if len(unlisted) == 0 {
		d.pass("index", "%s: Codex's database has every interactive rollout on disk", host.Label)
	}
}

func (d *report) explainUnlisted(ctx context.Context, host homes.Host, conn *appserver.Conn, ids []string) {
	if thread, err := conn.ReadThread(ctx, ids[0]); err == nil && d.moved(host, thread) {
		return
	}
	d.warn("index", "A diagnosis of that thread says why.", "%s: Codex does not list %s with a rollout on disk, such as %s", host.Label, threadCount(len(ids)), ids[0])
	d.then(api.StepDiagnose, ids[0])
}

// moved reports whether a move of the home has put the thread out of Codex's reach.
func (d *report) moved(host homes.Host, thread appserver.Thread) bool {
	from := host.MovedFrom(thread)
	if from != "" {
		d.fail("home", "To mend that, "+homes.MovedAdvice+".", "The home was moved from %s to %s, and Codex still looks for its threads at the old path", from, host.Dir)
	}
	return from != ""
}

func threadCount(n int) string {
	if n == 1 {
		return "1 thread"
	}
	return fmt.Sprintf("%d threads", n)
}
