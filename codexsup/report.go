package codexsup

import (
	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
)

// The events in which a turn reports on itself. Each replaces the last of its kind.
const (
	EventDiff   = api.EventDiff
	EventPlan   = api.EventPlan
	EventUsage  = api.EventUsage
	EventLimits = api.EventLimits
)

// Plan is the checklist of an [EventPlan].
type Plan = appserver.Plan

// TokenUsage is what an [EventUsage] counts.
type TokenUsage = appserver.TokenUsage

// RateLimits is the allowance of an [EventLimits].
type RateLimits = appserver.RateLimits

// Script returns the command of a [Request] or an [Entry] as the model wrote it, without the call
// of the system's shell that Codex puts around it.
func Script(command string) string { return api.Script(command) }
