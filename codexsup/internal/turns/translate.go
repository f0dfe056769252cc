package turns

import (
	"fmt"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
)

// requestKinds has the requests that a person answers.
var requestKinds = map[appserver.RequestKind]api.RequestKind{
	appserver.RequestCommand: api.RequestCommand, appserver.RequestFileChange: api.RequestFileChange,
	appserver.RequestPermissions: api.RequestPermissions, appserver.RequestUserInput: api.RequestUserInput,
	appserver.RequestElicitation: api.RequestElicitation,
}

// RequestOf returns all that a person is asked to approve, or false for a
// request that is not for a person. The caller adds the ThreadID of a
// descendant, and the Diff of the item that ItemID names.
func RequestOf(native *appserver.Request) (api.Request, bool) {
	kind, known := requestKinds[native.Kind]
	request := api.Request{
		ID: native.ID, Kind: kind, ItemID: native.ItemID, Reason: native.Reason, Command: native.Command, Cwd: native.Cwd,
		GrantRoot: native.GrantRoot, Permissions: native.Permissions, Questions: native.Questions,
		Server: native.Server, Schema: native.Schema, Tool: native.Tool, Arguments: native.Arguments,
	}
	switch {
	case kind == api.RequestElicitation:
		request.Reason = strings.TrimSpace(native.Message + " " + native.URL)
	case native.Action == "writeStdin":
		request.Reason = strings.TrimSpace("This is input for a command that is running. " + native.Reason)
	}
	if target := native.Network; target.Host != "" {
		request.Host = target.Protocol + "://" + target.Host
	}
	if native.CanAccept() {
		request.Decisions = append(request.Decisions, api.Accept)
	}
	if native.CanAcceptForSession() {
		request.Decisions = append(request.Decisions, api.AcceptForSession)
	}
	request.Decisions = append(request.Decisions, api.Decline, api.Cancel)
	return request, known
}

// NeedsInterrupt reports whether the answer is to end the turn, and Codex will not see to that itself.
func NeedsInterrupt(request api.Request, answer api.Answer) bool {
	return answer.Decision == api.Cancel && request.Kind != api.RequestCommand && request.Kind != api.RequestFileChange
}

// Translate returns the event for a notification that only informs: a warning,
// a retry, a hook's word, or the turn's diff, plan, token use or limits.
func Translate(e appserver.Event) (api.Event, bool) {
	switch e.Method {
	case appserver.EventTurnDiff:
		diff, err := e.Diff()
		if e.Truncated {
			return notice("The turn's diff is too large to show.")
		}
		return api.Event{Type: api.EventDiff, Text: diff}, err == nil
	case appserver.EventTurnPlan:
		plan, err := e.Plan()
		return api.Event{Type: api.EventPlan, Plan: &plan}, err == nil
	case appserver.EventTokenUsage:
		usage, err := e.TokenUsage()
		return api.Event{Type: api.EventUsage, Usage: &usage}, err == nil
	case appserver.EventRateLimits:
		limits, err := e.RateLimits()
		// Codex reports empty limits for a provider that has none.
		return api.Event{Type: api.EventLimits, Limits: &limits}, err == nil && limits != appserver.RateLimits{Name: limits.Name}
	case appserver.EventHookCompleted:
		run, _ := e.Hook() // one that cannot be read has nothing to say
		return notice(hookWords(run))
	case appserver.EventError:
		if e.WillRetry {
			return notice("Codex is retrying: " + appserver.TurnError{Message: e.Message}.Reason())
		}
	}
	return notice(e.Warning())
}

func notice(text string) (api.Event, bool) {
	return api.Event{Type: api.EventNotice, Text: text}, text != ""
}

func hookWords(run appserver.HookRun) string {
	verb := "says"
	switch {
	case run.Blocked() && run.Event == appserver.HookUserPrompt:
		return "" // it is the reason why the turn fails
	case run.Blocked():
		verb = "objected"
	case run.Status == "failed":
		verb = "failed"
	case run.Reason() == "":
		return ""
	}
	return strings.TrimSuffix(fmt.Sprintf("A %s hook %s: %s", run.Event, verb, run.Reason()), ": ")
}

// Warned holds the standing warnings that a loaded thread's readers have had.
// Codex repeats some in every turn, and sends others under two methods.
type Warned map[string]bool

// maxWarned bounds the memory of a thread whose warnings all differ.
const maxWarned = 256

// Again reports whether e repeats a warning, and otherwise remembers it.
func (w *Warned) Again(e appserver.Event) bool {
	if e.Method != appserver.EventWarning && e.ThreadID != "" {
		return false
	}
	text := e.Warning()
	if text == "" || (*w)[text] {
		return text != ""
	}
	if *w == nil || len(*w) == maxWarned {
		*w = Warned{}
	}
	(*w)[text] = true
	return false
}
