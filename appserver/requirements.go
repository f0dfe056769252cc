package appserver

import (
	"bytes"
	"context"
	"slices"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// requirements are the bounds that a machine's administrator has put on the
// user's configuration. Codex replaces a configured value that is out of bounds,
// but refuses a turn that names one. A nil list allows all.
type requirements struct {
	Approvals      []jsonx.Raw     `json:"allowedApprovalPolicies"`
	Reviewers      []string        `json:"allowedApprovalsReviewers"`
	Modes          []string        `json:"allowedSandboxModes"`
	Profiles       map[string]bool `json:"allowedPermissionProfiles"`
	DefaultProfile string          `json:"defaultPermissions"`
	AutoReview     struct {
		Models []string `json:"requiredOnModels"`
	} `json:"autoReview"`

	// usable is Codex's verdict on each profile, under Modes and Profiles together.
	usable map[string]bool
}

func (c *Conn) readRequirements(ctx context.Context, cwd string, into *requirements) error {
	var result struct {
		Requirements requirements `json:"requirements"`
	}
	err := c.Call(ctx, "configRequirements/read", jsonx.Raw("null"), &result)
	if *into = result.Requirements; err != nil || into.Modes == nil && into.Profiles == nil {
		return err
	}
	type verdict struct {
		ID      string `json:"id"`
		Allowed bool   `json:"allowed"`
	}
	verdicts, err := listAll[verdict](ctx, c, "permissionProfile/list", listParams{Cwd: cwd})
	into.usable = map[string]bool{}
	for _, v := range verdicts {
		into.usable[v.ID] = v.Allowed
	}
	return err
}

func (r requirements) allowsProfile(name string) bool { return r.usable == nil || r.usable[name] }

func (r requirements) allowsReviewer(name string) bool {
	return len(r.Reviewers) == 0 || slices.Contains(r.Reviewers, name)
}

func (r requirements) allowsApproval(approval jsonx.Raw) bool {
	return len(r.Approvals) == 0 || slices.ContainsFunc(r.Approvals, func(allowed jsonx.Raw) bool { return bytes.Equal(allowed, approval) })
}
