package codexsup

import (
	"context"
	"regexp"
	"strings"

	"github.com/codexsup/go-sdk/model"
)

// LocalHost is the id of the Codex home that the supervision connection uses.
const LocalHost = "gateway:local"

// NodeHostPrefix and a paired node's id make that node's host id.
const NodeHostPrefix = "node:"

// MainAgent always exists, and is the agent when none is named.
const MainAgent = "main"

// Ref names a thread.
type Ref struct {
	// HostID is [LocalHost] when empty.
	HostID string `json:"hostId,omitzero"`
	// ThreadID is an id in any letter case, or the form that [ShortID] gives.
	ThreadID string `json:"threadId"`
	Agent    string `json:"agentId,omitzero"`
}

// target is a [Ref] that has been checked and made whole.
type target struct {
	agent  *agent
	hostID string
	thread string
	// Exactly one of home and nodeID is set.
	home   *home
	nodeID string
}

func (t target) route() model.Route {
	if t.home == nil {
		return model.Route{Host: t.hostID}
	}
	return t.home.route()
}

var (
	wholeThreadID = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	shortThreadID = regexp.MustCompile(`^[0-9a-f]{8,12}$`)
)

// openCatalog is the gate before every use of the catalog.
func (s *Supervisor) openCatalog(agentName string) (*agent, error) {
	if err := s.caller.Require(ScopeWrite); err != nil {
		return nil, err
	}
	setup := s.setup.Load()
	switch {
	case s.open.Err() != nil:
		return nil, errClosed()
	case setup.CatalogDisabled:
		return nil, errCatalogDisabled()
	}
	return setup.agent(agentName)
}

// locate checks a Ref without asking its host anything. The thread may still
// be a short form.
func (s *Supervisor) locate(ref Ref) (target, error) {
	a, err := s.openCatalog(ref.Agent)
	if err != nil {
		return target{}, err
	}
	t := target{agent: a, hostID: ref.HostID}
	if t.thread, err = threadID(ref.ThreadID); err != nil {
		return target{}, err
	}
	if host, found := a.host(ref.HostID); found {
		t.hostID, t.home = host.id, host.home
	} else if t.nodeID, found = strings.CutPrefix(ref.HostID, NodeHostPrefix); !found || t.nodeID == "" {
		return target{}, ErrNotFound.Errorf("there is no host %.300q; `codexsup sessions` lists the hosts", ref.HostID)
	}
	return t, nil
}

func threadID(given string) (string, error) {
	id := strings.ToLower(strings.TrimSpace(given))
	if !wholeThreadID.MatchString(id) && !shortThreadID.MatchString(id) {
		return "", ErrInvalidArgument.Errorf("%.80q is not a thread id; give the whole id, or the short one that `codexsup sessions` prints", given)
	}
	return id, nil
}

// complete turns a short thread id into the whole one.
func (s *Supervisor) complete(ctx context.Context, t target) (target, error) {
	if wholeThreadID.MatchString(t.thread) {
		return t, nil
	}
	var err error
	t.thread, err = s.expandID(ctx, t)
	return t, err
}

// resolve is locate and then complete.
func (s *Supervisor) resolve(ctx context.Context, ref Ref) (target, error) {
	t, err := s.locate(ref)
	if err != nil {
		return target{}, err
	}
	return s.complete(ctx, t)
}

func errCatalogDisabled() *Error {
	return ErrCatalogDisabled.Errorf("the session catalog is switched off; set sessionCatalog.enabled to true")
}
