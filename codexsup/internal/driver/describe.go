package driver

import (
	"cmp"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// Describe is a Chat as its record alone shows it.
func (s *Driver) Describe(record store.Chat) api.Chat {
	claimed := record.Claim.Owner != "" && s.Store.Alive(record.Claim.Owner)
	chat := api.Chat{
		Key: record.Key, Agent: record.Agent, State: record.Standing(claimed), Locked: record.Locked, Mode: record.Mode, Effort: record.Effort,
		Busy: claimed && !record.Claim.Brief, Last: record.Last, Usage: record.Usage, Title: record.Title, Cwd: record.Cwd,
		SourceThreadID: record.Source, ThreadID: record.Thread, ParentKey: record.Parent,
		Model: cmp.Or(record.Model, record.RunsOn.Model), Provider: record.RunsOn.Provider,
		SourceModel: record.Origin.Model, SourceProvider: record.Origin.Provider,
		Policy: policyOf(record), LeftOut: record.Origin.LeftOut, Behind: record.Origin.Behind,
		CreatedAt: record.CreatedAt, UpdatedAt: record.UpdatedAt,
	}
	if record.Mode != "" {
		// The model has all of the source, and runs as that did.
		chat.LeftOut, chat.Model, chat.Provider = 0, cmp.Or(chat.Model, chat.SourceModel), cmp.Or(chat.Provider, chat.SourceProvider)
	}
	switch running := record.Running(); {
	case chat.Busy && running != "":
		chat.TurnID, chat.Since, chat.Waiting, chat.Queued = running, record.Since, record.Requests, len(record.Outbox)
	case running != "" && !claimed && !record.Detached:
		// Its process died. The next look at the history settles how far it got.
		chat.Last = &api.TurnEnd{TurnID: running, Status: api.Interrupted, Cause: api.CauseLost, At: record.Since}
	}
	if chat.State == model.NonReady {
		cause := explain.Refusal(model.NotReady, record.Key)
		chat.Cause, chat.Next = cause.Message, cause.Next
	}
	if record.Route.Remote() {
		chat.HostID = record.Route.Host
	} else if a, known := s.Homes.Current().ByName[record.Agent]; known {
		for _, host := range a.Hosts {
			if host.HomeID == record.Route.Host {
				chat.HostID = host.ID
			}
		}
	}
	return chat
}

func policyOf(record store.Chat) api.Policy {
	if record.FullAccess {
		return api.Policy{Sandbox: appserver.SandboxFullAccess, Approval: appserver.ApprovalNever, FullAccess: true}
	}
	policy := api.Policy{Sandbox: record.Policy.Sandbox, Approval: record.Policy.Approval}
	if limit := record.Limit; !record.Lifted && limit != (store.Policy{}) {
		policy.Limited, policy.Approval = true, cmp.Or(policy.Approval, limit.Approval)
		if limit.Sandbox == appserver.SandboxReadOnly {
			policy.Sandbox = cmp.Or(policy.Sandbox, limit.Sandbox)
		}
	}
	return policy
}
