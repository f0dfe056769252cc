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
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/catalog"
)

// Diagnose serves the Supervisor's method of that name.
func (s *Doctor) Diagnose(ctx context.Context, ref api.Ref) (api.Diagnosis, error) {
	if err := s.Caller.Require(api.ScopeAdmin); err != nil {
		return api.Diagnosis{}, err
	}
	if s.Life.Open.Err() != nil {
		return api.Diagnosis{}, life.Closed()
	}
	if id, onNode := strings.CutPrefix(ref.HostID, api.NodeHostPrefix); onNode {
		return s.Targets.Nodes.Diagnose(ctx, id, ref.ThreadID)
	}
	setup := s.Homes.Current()
	a, err := setup.Agent(ref.Agent)
	if err != nil {
		return api.Diagnosis{}, err
	}
	hosts := a.Hosts
	if ref.HostID != "" {
		host, local := a.Host(ref.HostID)
		if !local {
			return api.Diagnosis{}, api.ErrNotFound.Errorf("there is no host %.300q; the list of threads names the hosts", ref.HostID).Then(api.StepListThreads, "")
		}
		hosts = []homes.Host{host}
	}

	var d report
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
		if ref.HostID == "" {
			d.Findings = append(d.Findings, s.Targets.Nodes.Findings()...)
		}
	}
	if ctx.Err() != nil {
		err = api.AsError(ctx.Err())
	}
	if err != nil {
		return api.Diagnosis{}, err
	}
	return api.Diagnosis(d), nil
}

func (d *report) add(severity api.Severity, check, advice, message string) {
	d.Findings = append(d.Findings, api.Finding{Check: check, Severity: severity, Message: message, Advice: advice})
}

func (d *report) pass(check, format string, args ...any) {
	d.add(api.SeverityOK, check, "", fmt.Sprintf(format, args...))
}

func (d *report) warn(check, advice, format string, args ...any) {
	d.add(api.SeverityWarning, check, advice, fmt.Sprintf(format, args...))
}

func (d *report) fail(check, advice, format string, args ...any) {
	d.add(api.SeverityError, check, advice, fmt.Sprintf(format, args...))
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
		d.fail("home", "Run `codex` once, or set CODEX_HOME.", "There is no Codex home at %s", host.Dir)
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

	listed := map[string]bool{}
	for thread, err := range catalog.Threads(ctx, lease.Conn, appserver.ListParams{}) {
		if err != nil {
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
		d.warn("index", fmt.Sprintf("`codexsup doctor %s` says why.", left[0]),
			"%s: Codex does not list %s with a rollout on disk, such as %s", host.Label, threadCount(len(left)), left[0])
	}
	if len(unlisted) == 0 {
		d.pass("index", "%s: Codex's database has every interactive rollout on disk", host.Label)
	}
}

func threadCount(n int) string {
	if n == 1 {
		return "1 thread"
	}
	return fmt.Sprintf("%d threads", n)
}

func (s *Doctor) checkStore(ctx context.Context, d *report) {
	var chats []store.Chat
	err := s.Store.View(ctx, func(r store.Reader) (err error) {
		chats, err = r.Chats()
		return err
	})
	if checker, ok := s.Store.Store.(interface{ Check(context.Context) error }); ok && err == nil {
		err = checker.Check(ctx)
	}
	name := s.StoreName
	switch {
	case errors.Is(err, store.ErrDamaged):
		d.fail("store", "Restore it from a backup, or move it aside to start without its Chats. Codex's threads are not affected.", "%s is damaged: %v", name, err)
	case errors.Is(err, store.ErrGone):
		d.fail("store", "Put the folder back if you want its Chats, then restart this program.", "%s was deleted, moved or replaced while it was in use", name)
	case err != nil:
		d.fail("store", "Check the folder's free space and permissions.", "%s cannot be read: %v", name, err)
	default:
		d.pass("store", "%s is sound; Chats: %d", name, len(chats))
	}
}

// report is a Diagnosis in the making.
type report api.Diagnosis

// Doctor makes diagnoses for one caller.
type Doctor struct {
	Life    *life.Life
	Store   *records.Store
	Homes   *homes.Registry
	Targets *target.Locator
	// StoreName is how a finding names the store.
	StoreName string
	Caller    api.Caller
}
