package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// Policy is what a thread's turns were allowed to do.
type Policy struct {
	// Sandbox is read-only, workspace-write or danger-full-access.
	Sandbox string
	// Profile is the user's own permission profile that amounted to Sandbox, if any.
	Profile string
	// Approval is untrusted, on-request or never, or empty for one that has no name.
	Approval string
}

// LastPolicy returns the latest policy that a thread has recorded, in a turn's
// context or a settings event, or the zero Policy if it has recorded none. As
// [Observe] does, it reads backward and on into the files that it inherits from.
// It passes over a damaged line, as Codex does.
func LastPolicy(ctx context.Context, file File) (Policy, error) {
	return inHome(ctx, file, maxDuration, func(ctx context.Context, h home, name string) (Policy, error) {
		s := policyScan{threadID: file.ThreadID, budget: maxScan}
		for range maxBases {
			var err error
			if s, err = read(ctx, h, name, s.run); err != nil || s.found != (Policy{}) || s.base == nil {
				return s.found, err
			}
			heir := s.threadID
			if name, s.threadID, err = h.findBase(ctx, s.base.ID, name); err != nil {
				return Policy{}, err
			}
			if s.threadID == heir {
				s.base = nil // a revert keeps the settings of the turns that it drops
			}
		}
		return Policy{}, fmt.Errorf("%w (it inherits through more than %d files)", ErrScanBudget, maxBases)
	})
}

type policyScan struct {
	threadID string
	budget   int64
	// base says where to begin in a file, and after that which file comes next.
	base  *historyBase
	found Policy
}

func (s policyScan) run(l *lines) (policyScan, error) {
	head, headEnd, err := l.head(s.threadID)
	if err != nil {
		return s, err
	}
	end := l.text.Size()
	if s.base != nil {
		end = min(end, s.base.End)
	}
	s.base = head.Base
	for line, err := range l.backward(headEnd, end, &s.budget) {
		if err != nil {
			return s, err
		}
		e, err := l.envelope(line)
		if err != nil && !errors.Is(err, ErrMalformed) {
			return s, err
		}
		if e.is(kindTurn) || e.isEvent(eventSettings) {
			if s.found, err = policyIn(e); err != nil || s.found != (Policy{}) {
				return s, err
			}
		}
	}
	return s, nil
}

// recordedPolicy has both of Codex's forms: a mode, and the permissions that it spells out.
type recordedPolicy struct {
	Approval jsonx.Raw `json:"approval_policy"`
	Sandbox  struct {
		Type string `json:"type"`
		Mode string `json:"mode"` // in old rollouts
	} `json:"sandbox_policy"`
	Profile struct {
		ID string `json:"id"`
	} `json:"active_permission_profile"`
	Permissions struct {
		Type  string `json:"type"`
		Files struct {
			Type    string `json:"type"`
			Entries []struct {
				Access string `json:"access"`
			} `json:"entries"`
		} `json:"file_system"`
	} `json:"permission_profile"`
}

func policyIn(e envelope) (Policy, error) {
	var record struct {
		recordedPolicy
		Applied *recordedPolicy `json:"thread_settings"`
	}
	if err := e.decode(&record); err != nil {
		return Policy{}, err
	}
	recorded := cmp.Or(record.Applied, &record.recordedPolicy)
	policy := Policy{Sandbox: recorded.mode()}
	if !strings.HasPrefix(recorded.Profile.ID, ":") {
		policy.Profile = recorded.Profile.ID
	}
	_ = jsonx.Unmarshal(recorded.Approval, &policy.Approval) // an object has no name
	return policy, checkScalars(policy.Profile, policy.Approval)
}

func (r recordedPolicy) mode() string {
	const readOnly, workspaceWrite, fullAccess = "read-only", "workspace-write", "danger-full-access"
	switch mode := cmp.Or(r.Sandbox.Type, r.Sandbox.Mode); {
	case mode == workspaceWrite, mode == fullAccess:
		return mode
	case mode == "external-sandbox":
		return workspaceWrite // what confined it then does not confine it here
	case mode != "":
		return readOnly
	case r.Permissions.Type == "":
		return ""
	case r.Permissions.Type == "disabled", r.Permissions.Files.Type == "unrestricted":
		return fullAccess
	case r.Permissions.Type == "external":
		return workspaceWrite
	}
	for _, entry := range r.Permissions.Files.Entries {
		if entry.Access == "write" {
			return workspaceWrite
		}
	}
	return readOnly
}
