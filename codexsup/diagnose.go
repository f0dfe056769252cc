package codexsup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/catalog"
)

// Diagnosis is what [Supervisor.Diagnose] found.
type Diagnosis struct {
	Findings []Finding `json:"findings"`
}

// Finding is the result of one check.
type Finding struct {
	// Check is a stable name, such as "codex", "home" or "store".
	Check    string   `json:"check"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Advice is what to do about a warning or an error.
	Advice string `json:"advice,omitzero"`
}

// Severity grades a [Finding].
type Severity string

// The grades.
const (
	SeverityOK      Severity = "ok"
	SeverityWarning Severity = "warning"
	SeverityError   Severity = "error"
)

// Diagnose looks for what is wrong, and changes no thread. With no thread in
// ref it checks Codex, each of the agent's homes and the store. With one, it
// says why that thread is missing or unreadable, and what to do.
//
// A fault is a [Finding] and no error, a missing Codex included. Findings name
// paths, so the caller needs [ScopeAdmin].
func (s *Supervisor) Diagnose(ctx context.Context, ref Ref) (Diagnosis, error) {
	if err := s.caller.Require(ScopeAdmin); err != nil {
		return Diagnosis{}, err
	}
	if s.open.Err() != nil {
		return Diagnosis{}, errClosed()
	}
	setup := s.setup.Load()
	a, err := setup.agent(ref.Agent)
	if err != nil {
		return Diagnosis{}, err
	}
	hosts := a.hosts
	if ref.HostID != "" {
		host, local := a.host(ref.HostID)
		if !local {
			return Diagnosis{}, ErrNotFound.Errorf("there is no local host %.300q; for a paired node, run `codexsup doctor` on that machine", ref.HostID)
		}
		hosts = []localHost{host}
	}

	var d Diagnosis
	if setup.CatalogDisabled {
		d.warn("catalog", "Set sessionCatalog.enabled to true.", "The session catalog is switched off, so no thread is listed")
	}
	if ref.ThreadID != "" {
		err = s.diagnoseThread(ctx, &d, a, hosts, ref.ThreadID)
	} else {
		for i, host := range hosts {
			d.checkHome(ctx, host, i == 0)
		}
		s.checkStore(ctx, &d)
	}
	if ctx.Err() != nil {
		err = AsError(ctx.Err())
	}
	if err != nil {
		return Diagnosis{}, err
	}
	return d, nil
}

func (d *Diagnosis) add(severity Severity, check, advice, message string) {
	d.Findings = append(d.Findings, Finding{Check: check, Severity: severity, Message: message, Advice: advice})
}

func (d *Diagnosis) pass(check, format string, args ...any) {
	d.add(SeverityOK, check, "", fmt.Sprintf(format, args...))
}

func (d *Diagnosis) warn(check, advice, format string, args ...any) {
	d.add(SeverityWarning, check, advice, fmt.Sprintf(format, args...))
}

func (d *Diagnosis) fail(check, advice, format string, args ...any) {
	d.add(SeverityError, check, advice, fmt.Sprintf(format, args...))
}

// unreachable says why a home's App Server gave no connection.
func (d *Diagnosis) unreachable(host localHost, err error) {
	const install = "Install or update it with `npm install -g @openai/codex`, or set CODEX_BIN."
	cause := err
	if inner := errors.Unwrap(err); inner != nil {
		cause = inner
	}
	_, _, missing := host.options.Executable()
	switch {
	case !host.shared() && missing != nil:
		d.fail("codex", install, "Codex was not found as %q", cmp.Or(host.options.Command, os.Getenv("CODEX_BIN"), "codex"))
	case errors.Is(err, appserver.ErrUnsupportedVersion):
		d.fail("codex", install, "Codex is too old: %v", cause)
	case host.shared():
		d.fail("codex", "Start that App Server, or check appServer.url and its token.", "The App Server of %s cannot be reached: %v", host.label, cause)
	case isDir(host.dir):
		d.fail("codex", "Run `codex` with CODEX_HOME set to that folder, and mend what it reports.", "Codex does not start in %s: %v", host.dir, cause)
	}
	if !host.shared() && !isDir(host.dir) {
		d.fail("home", "Run `codex` once, or set CODEX_HOME.", "There is no Codex home at %s", host.dir)
	}
}

func (d *Diagnosis) checkHome(ctx context.Context, host localHost, first bool) {
	lease, dir, err := host.readFiles(ctx)
	if err != nil {
		if first || !errors.Is(err, appserver.ErrNotInstalled) {
			d.unreachable(host, err)
		}
		return
	}
	defer lease.Release()
	if path, _, _ := host.options.Executable(); host.shared() {
		d.pass("codex", "Codex %s, reached over %s", lease.Info().Version, host.server.Transport)
	} else if first {
		d.pass("codex", "Codex %s at %s", lease.Info().Version, path)
	}

	listed := map[string]bool{}
	for thread, err := range catalog.Threads(ctx, lease.Conn, appserver.ListParams{}) {
		if err != nil {
			d.fail("home", "Run `codex resume` to see whether Codex itself can list them.", "%s: the threads cannot be listed: %v", host.label, err)
			return
		}
		listed[thread.ID] = true
	}
	if dir == "" {
		d.pass("home", "%s lists %s; its files cannot be seen from here", host.label, threadCount(len(listed)))
		return
	}
	d.pass("home", "%s at %s lists %s", host.label, dir, threadCount(len(listed)))

	unlisted := map[string]bool{}
	for file := range catalog.Files(filepath.Join(dir, catalog.Sessions)) {
		if !listed[file.ID()] && !file.Programmatic() {
			unlisted[file.ID()] = true
		}
	}
	restored, left, err := host.catalog.pager.Adopt(ctx, lease.Conn, slices.Sorted(maps.Keys(unlisted)))
	if err != nil {
		d.fail("index", "Try again.", "%s: the files cannot be held against Codex's database: %v", host.label, err)
	}
	if len(restored) > 0 {
		d.warn("index", "Nothing: Codex has read the files now, and lists them from here on.",
			"%s: Codex's database lacked %s with a rollout on disk, as after a restore, such as %s", host.label, threadCount(len(restored)), restored[0])
	}
	if len(left) > 0 {
		d.warn("index", fmt.Sprintf("`codexsup doctor %s` says why.", left[0]),
			"%s: Codex does not list %s with a rollout on disk, such as %s", host.label, threadCount(len(left)), left[0])
	}
	if len(unlisted) == 0 {
		d.pass("index", "%s: Codex's database has every interactive rollout on disk", host.label)
	}
}

func threadCount(n int) string {
	if n == 1 {
		return "1 thread"
	}
	return fmt.Sprintf("%d threads", n)
}

func (s *Supervisor) checkStore(ctx context.Context, d *Diagnosis) {
	var chats []store.Chat
	err := s.store.View(ctx, func(r store.Reader) (err error) {
		chats, err = r.Chats()
		return err
	})
	if checker, ok := s.store.(interface{ Check(context.Context) error }); ok && err == nil {
		err = checker.Check(ctx)
	}
	name := "The store in " + s.opts.StateDir
	if s.opts.Store != nil {
		name = "The host's store"
	}
	switch {
	case errors.Is(err, store.ErrDamaged):
		d.fail("store", "Restore it from a backup, or move it aside to start without its Chats. Codex's threads are not affected.", "%s is damaged: %v", name, err)
	case err != nil:
		d.fail("store", "Check the folder's free space and permissions.", "%s cannot be read: %v", name, err)
	default:
		d.pass("store", "%s is sound; Chats: %d", name, len(chats))
	}
}
