package explain

import (
	"cmp"
	"strings"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/model"
)

// refusals puts each of the model's reasons into words. %[1]s is its subject,
// which is also the target of the next step.
var refusals = map[model.Reason]struct {
	kind *api.Error
	text string
	next api.Action
}{
	model.NeedsAdmin:  {api.ErrForbidden, "missing scope: operator.admin, which a Chat needs that runs in place or on a paired node, and so does removing an ordinary Chat", ""},
	model.Sandboxed:   {api.ErrForbidden, "this agent is sandboxed, and a turn on a paired node would run outside the sandbox", ""},
	model.SwitchedOff: {api.ErrSupervisionDisabled, "supervision is switched off; set supervision.enabled to true, or leave it out", ""},
	model.Unconfirmed: {api.ErrConfirmationRequired, "Codex cannot rule out another client starting work on it; close other Codex clients and confirm that no other runner uses it", api.StepConfirm},

	model.NoChat:     {api.ErrNotFound, "there is no Chat %[1]s", api.StepListChats},
	model.ChatBusy:   {api.ErrChatBusy, "the Chat is running a turn; wait for it to end, or stop it", ""},
	model.ChatLocked: {api.ErrChatLocked, "this Chat guards its Codex thread, so it cannot be deleted, reset or rebound, and its model selection is locked; fork it, or close it to hand the thread back to Codex", api.StepClose},
	model.NotReady:   {api.ErrUncertain, "this fork was cut short, and it is not known what Codex had done; close it and fork again", api.StepClose},
	model.Unbound:    {api.ErrIneligible, "the Chat has no Codex thread yet; send it a message first", api.StepSend},
	model.HasBinding: {api.ErrIneligible, "the Chat has a Codex thread; close or delete it instead", api.StepClose},
	model.OnNode:     {api.ErrIneligible, "the thread is on a paired node, which cannot do this from here; do it in Codex on that machine, or copy the thread here and continue the copy", ""},
	model.Away:       {api.ErrUnavailable, "the Chat's turn runs on its node, which only a Gateway can reach; start that, or close the Chat", ""},
	model.Left:       {api.ErrUncertain, "the Gateway is shutting down, and the turn goes on on its node; attach to it once the Gateway is back", ""},
	model.KeyReused:  {api.ErrInvalidArgument, "the idempotency key %[1]q was used for other text; use a new key", ""},
	model.OutboxFull: {api.ErrChatBusy, "too many messages wait for the Chat's turn already; send this one when they have run", ""},

	model.NoThread:       {api.ErrNotFound, "there is no thread %[1]s", api.StepDiagnose},
	model.ThreadArchived: {api.ErrIneligible, "thread %[1]s is archived; unarchive it first", api.StepUnarchive},
	model.NotArchived:    {api.ErrIneligible, "thread %[1]s is not archived", ""},
	model.NotInteractive: {api.ErrIneligible, "thread %[1]s was made by `codex exec` or another program, and only interactive threads are in the catalog", ""},
	model.OwnThread:      {api.ErrIneligible, "thread %[1]s was made for a Chat, which can be opened or forked", api.StepListChats},
	model.ThreadActive:   {api.ErrThreadActive, "thread %[1]s is running a turn; wait for it to end", ""},
	model.ThreadErrored:  {api.ErrThreadError, "thread %[1]s is in an error state; look at it in Codex first", ""},
	model.KeptInError:    {api.ErrThreadError, "the last turn of thread %[1]s failed, and the App Server applies no settings to it until it has unloaded it; try again a minute after its last client has left", ""},
	model.ThreadBound:    {api.ErrThreadActive, "the thread is bound to the Chat %[1]s, until that is closed", api.StepClose},
	model.HeldElsewhere:  {api.ErrHeldElsewhere, "thread %[1]s is open in another Codex client; close it there first", ""},
	model.NoTurn:         {api.ErrIneligible, "thread %[1]s has no running turn that can be read; it may have just begun or ended", ""},

	model.RemoteArchive:    {api.ErrRemoteArchive, "it is on a paired node; archive it on that machine", ""},
	model.AlreadyArchived:  {api.ErrNotFound, "it is archived already", ""},
	model.BranchPending:    {api.ErrBranchPending, "its Chat %[1]s has not run a first turn yet; send one, or close that Chat", api.StepSend},
	model.DescendantActive: {api.ErrDescendantActive, "its spawned descendant %[1]s is in use and would be archived with it; let that one finish and close it", ""},

	model.NoMessage:      {api.ErrNotFound, "the Chat has no message %.80[1]q; its history shows the ids", ""},
	model.NotUserMessage: {api.ErrInvalidArgument, "%[1]s is the assistant's, and a fork cuts before a user message", ""},
	model.NoProvenance:   {api.ErrIneligible, "no Codex turn is recorded for %[1]s, and text cannot identify one; fork before another message, or before an imported one for a fresh branch of the source", ""},
	model.SteeredMessage: {api.ErrIneligible, "%[1]s was steered into the middle of a turn, which Codex cannot cut; fork before the message that began that turn", ""},
	model.Reverted:       {api.ErrIneligible, "the turn that %[1]s began is no longer in its Codex thread, as after a revert; fork before another message", ""},
	model.OtherTools:     {api.ErrUnavailable, "the tools in the rollout of thread %[1]s are not those that it was made with, so it is not forked", ""},
	model.CutShort:       {api.ErrUnavailable, "Codex stopped before it had made the thread, and nothing of it is left; try again", ""},
	model.WrongCut:       {api.ErrUnavailable, "Codex's fork was not the exact cut that was asked for, so it was discarded; the Chat is unchanged", ""},
	model.WrongSelection: {api.ErrUnavailable, "Codex did not use the model and provider that it had chosen; check its configuration and try again", ""},
}

// Refusal is a reason of the model's as an error.
func Refusal(reason model.Reason, subject string) *api.Error {
	r := refusals[reason]
	e := r.kind.Errorf("%s", r.text)
	if strings.Contains(r.text, "%") {
		e = r.kind.Errorf(r.text, subject)
	}
	switch r.next {
	case "":
	case api.StepListChats, api.StepConfirm:
		e = e.Then(r.next, "")
	default:
		e = e.Then(r.next, subject)
	}
	if reason == model.ThreadBound || reason == model.OtherTools {
		return e.Lasting()
	}
	return e
}

// Verdict is Refusal for the end of an operation, whose Chat is zero if it has none.
func Verdict(v model.Verdict, chat model.Chat) *api.Error {
	switch v.Reason {
	case model.ProviderChange:
		return api.ErrProviderChange.Errorf("the source ran on the model provider %q, and Codex would send this Chat to %q, so nothing was sent; "+
			"configure that provider again, or allow the change with `/codex allow-provider`", v.Was, v.Subject).Then(api.StepAllowProvider, chat.Key)
	case model.OtherTurn:
		return api.ErrIneligible.Errorf("the thread is running turn %s, not %.80q; nothing was interrupted", v.Subject, v.Was)
	case model.NoMessage:
		return Refusal(v.Reason, v.Subject).Then(api.StepHistory, chat.Key)
	case model.NoThread, model.ThreadArchived:
		if chat.Key != "" && v.Subject == cmp.Or(chat.Thread, chat.Source) {
			return LostThread(v.Reason, chat)
		}
	}
	return Refusal(v.Reason, v.Subject)
}

// LostThread is the error of a Chat whose thread, or while it is pending whose
// source, is archived or gone.
func LostThread(reason model.Reason, chat model.Chat) *api.Error {
	what, thread := "thread", chat.Thread
	if thread == "" {
		what, thread = "source", chat.Source
	}
	if reason == model.ThreadArchived {
		return api.ErrIneligible.Errorf("the Chat's %s %s is archived; unarchive it, or close the Chat", what, thread).Then(api.StepUnarchive, thread)
	}
	return api.ErrNotFound.Errorf("the Chat's %s %s is gone from Codex, so it cannot run again; its history can still be read, and `/codex close` removes it", what, thread).Then(api.StepClose, chat.Key)
}

// LostFolder is the error for a turn whose folder is gone. The key is empty for
// a thread that no Chat has.
func LostFolder(key, cwd string) *api.Error {
	if key == "" {
		return api.ErrUnavailable.Errorf("the thread's folder %q is gone; make it again", cwd).Lasting()
	}
	return api.ErrUnavailable.Errorf("the Chat's folder %q is gone; make it again, or name another with `/codex cwd DIR`", cwd).Lasting().Then(api.StepSetFolder, key)
}

// CatalogDisabled is the error for any use of a catalog that is switched off.
func CatalogDisabled() *api.Error {
	return api.ErrCatalogDisabled.Errorf("the session catalog is switched off; set sessionCatalog.enabled to true")
}
