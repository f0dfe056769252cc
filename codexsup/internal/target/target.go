package target

import (
	"context"
	"regexp"
	"strings"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/life"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/model"
)

// MaxQueryText bounds a cursor and a folder, in bytes.
const MaxQueryText = 4096

// Locator finds threads for one caller.
type Locator struct {
	Life   *life.Life
	Store  *records.Store
	Homes  *homes.Registry
	Nodes  *fleet.Nodes
	Caller api.Caller
}

// Target is a [Ref] that has been checked and made whole.
type Target struct {
	Agent  *homes.Agent
	HostID string
	Thread string
	// Exactly one of home and nodeID is set.
	Home   *homes.Home
	NodeID string
}

// Route is how a Chat names the target's host.
func (t Target) Route() model.Route {
	if t.Home == nil {
		return model.Route{Host: t.HostID}
	}
	return t.Home.Route()
}

var (
	Whole         = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	shortThreadID = regexp.MustCompile(`^[0-9a-f]{8,12}$`)
)

// OpenCatalog is the gate before every use of the catalog.
func (s *Locator) OpenCatalog(agentName string) (*homes.Agent, error) {
	if err := s.Caller.Require(api.ScopeWrite); err != nil {
		return nil, err
	}
	setup := s.Homes.Current()
	switch {
	case s.Life.Open.Err() != nil:
		return nil, life.Closed()
	case setup.CatalogDisabled:
		return nil, explain.CatalogDisabled()
	}
	return setup.Agent(agentName)
}

// Locate checks a Ref without asking its host anything. The thread may still
// be a short form.
func (s *Locator) Locate(ref api.Ref) (Target, error) {
	a, err := s.OpenCatalog(ref.Agent)
	if err != nil {
		return Target{}, err
	}
	t := Target{Agent: a, HostID: ref.HostID}
	if t.Thread, err = ThreadID(ref.ThreadID); err != nil {
		return Target{}, err
	}
	if host, found := a.Host(ref.HostID); found {
		t.HostID, t.Home = host.ID, host.Home
	} else if t.NodeID, found = strings.CutPrefix(ref.HostID, api.NodeHostPrefix); !found || t.NodeID == "" {
		return Target{}, api.ErrNotFound.Errorf("there is no host %.300q; a list of threads shows the hosts", ref.HostID).Then(api.StepListThreads, "")
	}
	return t, nil
}

// ThreadID checks a whole or short id, and gives it in lower case.
func ThreadID(given string) (string, error) {
	id := strings.ToLower(strings.TrimSpace(given))
	if !Whole.MatchString(id) && !shortThreadID.MatchString(id) {
		return "", api.ErrInvalidArgument.Errorf("%.80q is not a thread id; give the whole id, or the short one that a list of threads shows", given).Then(api.StepListThreads, "")
	}
	return id, nil
}

// Complete turns a short thread id into the whole one.
func (s *Locator) Complete(ctx context.Context, t Target) (Target, error) {
	if Whole.MatchString(t.Thread) {
		return t, nil
	}
	var err error
	t.Thread, err = s.expandID(ctx, t)
	return t, err
}

// Resolve is locate and then complete.
func (s *Locator) Resolve(ctx context.Context, ref api.Ref) (Target, error) {
	t, err := s.Locate(ref)
	if err != nil {
		return Target{}, err
	}
	return s.Complete(ctx, t)
}
