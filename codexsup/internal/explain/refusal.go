package explain

import (
	"strings"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/model"
)

// refusals puts each of the model's reasons into words. %[1]s is its subject.
var refusals = map[model.Reason]struct {
	kind *api.Error
	text string
}{
	model.NeedsAdmin:  {api.ErrForbidden, "missing scope: operator.admin, which a thread on a paired node needs"},
	model.Sandboxed:   {api.ErrForbidden, "this agent is sandboxed, and a turn on a paired node would run outside the sandbox"},
	model.SwitchedOff: {api.ErrSupervisionDisabled, "supervision is switched off; set supervision.enabled to true, or leave it out"},
	model.Unconfirmed: {api.ErrConfirmationRequired, "Codex cannot rule out another client starting work on it; close other Codex clients and confirm that no other runner uses it (--confirm-no-other-runner)"},

	model.NoChat:     {api.ErrNotFound, "there is no Chat %[1]s; `codexsup chats` lists them"},
	model.ChatBusy:   {api.ErrChatBusy, "the Chat is running a turn; wait for it or interrupt it"},
	model.ChatLocked: {api.ErrChatLocked, "this Chat guards its Codex thread, so it cannot be removed, reset or rebound, and its model selection is locked; fork it, or use an ordinary Chat"},
	model.NotReady:   {api.ErrUncertain, NonReadyCause},
	model.Unbound:    {api.ErrIneligible, "the Chat has no Codex thread yet; send it a message first"},
	model.HasBinding: {api.ErrIneligible, "the Chat has a Codex thread; delete it instead"},
	model.OnNode:     {api.ErrIneligible, "the Chat's thread is on a paired node, where only messages can be sent"},
	model.KeyReused:  {api.ErrInvalidArgument, "the idempotency key %[1]q was used for other text; use a new key"},

	model.NoThread:       {api.ErrNotFound, "there is no thread %[1]s; `codexsup doctor %[1]s` says why"},
	model.ThreadArchived: {api.ErrIneligible, "thread %[1]s is archived; unarchive it in Codex first"},
	model.NotInteractive: {api.ErrIneligible, "thread %[1]s was made by `codex exec` or another program, and only interactive threads are in the catalog"},
	model.OwnThread:      {api.ErrIneligible, "thread %[1]s was made for a Chat; `codexsup chats` shows which, and that Chat can be opened or forked"},
	model.ThreadActive:   {api.ErrThreadActive, "thread %[1]s is running a turn; wait for it to end"},
	model.ThreadErrored:  {api.ErrThreadError, "thread %[1]s is in an error state; look at it in Codex first"},
	model.KeptInError:    {api.ErrThreadError, "the last turn of thread %[1]s failed, and the App Server applies no settings to it until it has unloaded it; try again a minute after its last client has left"},
	model.ThreadBound:    {api.ErrThreadActive, "the thread is bound to the Chat %[1]s"},
	model.HeldElsewhere:  {api.ErrHeldElsewhere, "thread %[1]s is open in another Codex client; close it there first"},

	model.RemoteArchive:    {api.ErrRemoteArchive, "it is on a paired node; archive it on that machine"},
	model.AlreadyArchived:  {api.ErrNotFound, "it is archived already"},
	model.BranchPending:    {api.ErrBranchPending, "its Chat has not run a first turn yet; send one with `codexsup chat %[1]s`, or abandon that Chat"},
	model.DescendantActive: {api.ErrDescendantActive, "its spawned descendant %[1]s is in use and would be archived with it; let that one finish and close it"},

	model.NoMessage:      {api.ErrNotFound, "the Chat has no message %.80[1]q; `codexsup history` shows the ids"},
	model.NotUserMessage: {api.ErrInvalidArgument, "%[1]s is the assistant's, and a fork cuts before a user message"},
	model.NoProvenance:   {api.ErrIneligible, "no Codex turn is recorded for %[1]s, and text cannot identify one; fork before another message, or before an imported one for a fresh branch of the source"},
	model.SteeredMessage: {api.ErrIneligible, "%[1]s was steered into the middle of a turn, which Codex cannot cut; fork before the message that began that turn"},
	model.WrongCut:       {api.ErrUnavailable, "Codex's fork was not the exact cut that was asked for, so it was discarded; the Chat is unchanged"},
	model.WrongSelection: {api.ErrUnavailable, "Codex did not use the model and provider that it had chosen; check its configuration and try again"},
}

const NonReadyCause = "this fork was cut short, and it is not known what Codex had done; abandon it and fork again"

// Refusal is a reason of the model's as an error.
func Refusal(reason model.Reason, subject string) *api.Error {
	r := refusals[reason]
	if !strings.Contains(r.text, "%") {
		return r.kind.Errorf("%s", r.text)
	}
	return r.kind.Errorf(r.text, subject)
}

func CatalogDisabled() *api.Error {
	return api.ErrCatalogDisabled.Errorf("the session catalog is switched off; set sessionCatalog.enabled to true")
}
