package doctor

import (
	"context"
	"errors"
	"strings"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
	"github.com/codexsup/go-sdk/codexsup/store"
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
	s.checkAnswering(ctx, &d)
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
		s.checkChats(ctx, &d, "")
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

// Doctor makes diagnoses for one caller.
type Doctor struct {
	Life    *life.Life
	Store   *records.Store
	Homes   *homes.Registry
	Targets *target.Locator
	// Chats lists the Chats as callers see them.
	Chats func(context.Context) ([]api.Chat, error)
	// StoreName is how a finding names the store.
	StoreName string
	Caller    api.Caller
}
