package driver

import (
	"context"
	"errors"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/rollout"
)

// profileMark comes before the name of a permission profile in a [store.Policy].
const profileMark = "profile "

// unknownLimit stands for a policy that cannot be read. The Chat still runs, and an admin can lift it.
var unknownLimit = store.Policy{Sandbox: appserver.SandboxReadOnly}

// sourceLimit returns what a thread's last policy forbids.
func sourceLimit(ctx context.Context, file rollout.File) (store.Policy, error) {
	last, err := rollout.LastPolicy(ctx, file)
	switch {
	case explain.Cancelled(err):
		return store.Policy{}, api.AsError(err)
	case err != nil:
		return unknownLimit, nil
	}
	return limitOf(last), nil
}

func limitOf(last rollout.Policy) (limit store.Policy) {
	switch {
	case last.Profile != "":
		limit.Sandbox = last.Sandbox + ", " + profileMark + last.Profile
	case last.Sandbox != appserver.SandboxFullAccess:
		limit.Sandbox = last.Sandbox
	}
	if last.Approval == appserver.ApprovalUntrusted {
		limit.Approval = last.Approval
	}
	return limit
}

// inheritLimit takes the source's limit from a probe, if one was asked for it.
func (o *operation) inheritLimit() (err error) {
	probe := o.plan.handedDown
	if probe == nil {
		return nil
	}
	last := rollout.Policy{Sandbox: probe.Sandbox.Mode(), Approval: probe.ApprovalName()}
	if !strings.HasPrefix(probe.Profile, ":") {
		last.Profile = probe.Profile
	}
	if err := o.setLimit(limitOf(last)); err != nil {
		return err
	}
	o.plan.policy, err = o.choosePolicy(o.plan.user)
	return err
}

func (o *operation) setLimit(limit store.Policy) error {
	if limit == o.Chat.Limit {
		return nil
	}
	o.Chat.Limit, o.NewDetails.Limit = limit, limit
	_, err := o.s.Store.Amend(o.ctx, o.Req.Key, func(d *store.Details) { d.Limit = limit })
	return err
}

// limit is that of the Chat's source. A relayed turn has no Chat, and runs on the source itself.
func (o *operation) limit() (limit appserver.Limit, err error) {
	if err := o.followLimit(); err != nil {
		return limit, err
	}
	stored := o.Chat.Limit
	if o.Chat.Lifted && o.Req.Verb != model.Fork {
		stored = store.Policy{}
	}
	if files := o.home.Files(o.Lease.Conn); o.Req.Verb == model.Relay && files != "" {
		stored, err = sourceLimit(o.ctx, rollout.File{Home: files, Path: o.seen.Path, ThreadID: o.seen.ID})
	}
	limit.Sandbox, limit.Profile, _ = strings.Cut(stored.Sandbox, ", "+profileMark)
	limit.Approval = stored.Approval
	return limit, err
}

// followLimit reads the limit of a Chat in place again, since the user goes on
// running its source in Codex, under whatever policy they choose there.
func (o *operation) followLimit() error {
	if o.Chat.Mode != model.InPlace || o.Chat.Lifted || o.home.Files(o.Lease.Conn) == "" {
		return nil
	}
	file, err := o.rolloutOf(o.Chat.Thread)
	if errors.Is(err, appserver.ErrNoThread) || errors.Is(err, appserver.ErrArchived) {
		return nil // the model refuses those
	} else if err != nil {
		return explain.Native(err, o.Chat.Thread)
	}
	limit, err := sourceLimit(o.ctx, file)
	if err != nil {
		return err
	}
	return o.setLimit(limit)
}

// choosePolicy lays the harness, the source's limit and an admin's grant over the user's configuration.
func (o *operation) choosePolicy(config appserver.Config) (appserver.Policy, error) {
	harness := o.Agent.Harness
	// A fork does not inherit full access, so its thread is not loaded with it.
	if o.Chat.FullAccess && !harness.Sandboxed && o.Req.Verb != model.Ask && o.Req.Verb != model.Fork {
		policy := config.Override(appserver.ApprovalNever, appserver.SandboxFullAccess)
		if policy.Sandbox.Type != appserver.PolicyFullAccess {
			return policy, api.ErrIneligible.Errorf("Codex's requirements on this machine forbid full access; send `/codex permissions default` to the Chat")
		}
		return policy, nil
	}
	limit, err := o.limit()
	policy := config.Override(harness.ApprovalPolicy, harness.Sandbox)
	if harness.Sandboxed {
		policy = config.Narrow(policy, appserver.Limit{Sandbox: appserver.SandboxWorkspaceWrite})
	}
	policy = config.Narrow(policy, limit)
	if o.Req.Verb == model.Ask {
		hides := policy.Sandbox.Type == appserver.PolicyProfile || config.Sandbox.Type == appserver.PolicyProfile
		policy = config.Override(appserver.ApprovalNever, appserver.SandboxReadOnly)
		// A profile may hide files, which the read-only sandbox would show, and
		// the machine's requirements may forbid that sandbox.
		policy.Sealed = hides || policy.Sandbox.Type != appserver.PolicyReadOnly
	}
	return policy, err
}

// shown is the plan's policy in words.
func (p plan) shown() store.Policy {
	shown := store.Policy{Sandbox: p.policy.Sandbox.Mode(), Approval: p.policy.ApprovalName()}
	if p.policy.Sandbox.Type == appserver.PolicyProfile {
		shown.Sandbox = profileMark + p.policy.Sandbox.Profile
	}
	return shown
}
