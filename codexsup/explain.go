package codexsup

import (
	"errors"
	"fmt"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/redact"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/model"
)

// refusals puts each of the model's reasons into words. %[1]s is its subject.
var refusals = map[model.Reason]struct {
	kind *Error
	text string
}{
	model.NeedsAdmin:  {ErrForbidden, "missing scope: operator.admin, which a thread on a paired node needs"},
	model.Sandboxed:   {ErrForbidden, "this agent is sandboxed, and a turn on a paired node would run outside the sandbox"},
	model.SwitchedOff: {ErrSupervisionDisabled, "supervision is switched off; set supervision.enabled to true, or leave it out"},
	model.Unconfirmed: {ErrConfirmationRequired, "Codex cannot rule out another client starting work on it; close other Codex clients and confirm that no other runner uses it (--confirm-no-other-runner)"},

	model.NoChat:     {ErrNotFound, "there is no Chat %[1]s; `codexsup chats` lists them"},
	model.ChatBusy:   {ErrChatBusy, "the Chat is running a turn; wait for it or interrupt it"},
	model.ChatLocked: {ErrChatLocked, "this Chat guards its Codex thread, so it cannot be removed, reset or rebound, and its model selection is locked; fork it, or use an ordinary Chat"},
	model.NotReady:   {ErrUncertain, nonReadyCause},
	model.Unbound:    {ErrIneligible, "the Chat has no Codex thread yet; send it a message first"},
	model.HasBinding: {ErrIneligible, "the Chat has a Codex thread; delete it instead"},
	model.OnNode:     {ErrIneligible, "the Chat's thread is on a paired node, where only messages can be sent"},
	model.KeyReused:  {ErrInvalidArgument, "the idempotency key %[1]q was used for other text; use a new key"},

	model.NoThread:       {ErrNotFound, "there is no thread %[1]s; `codexsup doctor %[1]s` says why"},
	model.ThreadArchived: {ErrIneligible, "thread %[1]s is archived; unarchive it in Codex first"},
	model.NotInteractive: {ErrIneligible, "thread %[1]s was made by `codex exec` or another program, and only interactive threads are in the catalog"},
	model.OwnThread:      {ErrIneligible, "thread %[1]s was made for a Chat; `codexsup chats` shows which, and that Chat can be opened or forked"},
	model.ThreadActive:   {ErrThreadActive, "thread %[1]s is running a turn; wait for it to end"},
	model.ThreadErrored:  {ErrThreadError, "thread %[1]s is in an error state; look at it in Codex first"},
	model.KeptInError:    {ErrThreadError, "the last turn of thread %[1]s failed, and the App Server applies no settings to it until it has unloaded it; try again a minute after its last client has left"},
	model.ThreadBound:    {ErrThreadActive, "the thread is bound to the Chat %[1]s"},
	model.HeldElsewhere:  {ErrHeldElsewhere, "thread %[1]s is open in another Codex client; close it there first"},

	model.RemoteArchive:    {ErrRemoteArchive, "it is on a paired node; archive it on that machine"},
	model.AlreadyArchived:  {ErrNotFound, "it is archived already"},
	model.BranchPending:    {ErrBranchPending, "its Chat has not run a first turn yet; send one with `codexsup chat %[1]s`, or abandon that Chat"},
	model.DescendantActive: {ErrDescendantActive, "its spawned descendant %[1]s is in use and would be archived with it; let that one finish and close it"},

	model.NoMessage:      {ErrNotFound, "the Chat has no message %.80[1]q; `codexsup history` shows the ids"},
	model.NotUserMessage: {ErrInvalidArgument, "%[1]s is the assistant's, and a fork cuts before a user message"},
	model.NoProvenance:   {ErrIneligible, "no Codex turn is recorded for %[1]s, and text cannot identify one; fork before another message, or before an imported one for a fresh branch of the source"},
	model.SteeredMessage: {ErrIneligible, "%[1]s was steered into the middle of a turn, which Codex cannot cut; fork before the message that began that turn"},
	model.WrongCut:       {ErrUnavailable, "Codex's fork was not the exact cut that was asked for, so it was discarded; the Chat is unchanged"},
	model.WrongSelection: {ErrUnavailable, "Codex did not use the model and provider that it had chosen; check its configuration and try again"},
}

const nonReadyCause = "this fork was cut short, and it is not known what Codex had done; abandon it and fork again"

// refusal is a reason of the model's as an error.
func refusal(reason model.Reason, subject string) *Error {
	r := refusals[reason]
	if !strings.Contains(r.text, "%") {
		return r.kind.Errorf("%s", r.text)
	}
	return r.kind.Errorf(r.text, subject)
}

// nativeError puts an App Server's error about a thread into our own words.
// The original stays as the cause, which only the owner sees.
func nativeError(err error, thread string) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	var e *Error
	switch {
	case errors.Is(err, appserver.ErrNoThread):
		return refusal(model.NoThread, thread)
	case errors.Is(err, appserver.ErrArchived):
		return refusal(model.ThreadArchived, thread)
	case errors.Is(err, appserver.ErrHeld):
		return refusal(model.HeldElsewhere, thread)
	case errors.Is(err, appserver.ErrNoActiveTurn):
		return ErrIneligible.Errorf("thread %s is not running that turn any more", thread)
	case errors.Is(err, appserver.ErrInvalidCursor):
		return ErrInvalidArgument.Errorf("the cursor is not one that this list gave; start again without it")
	case errors.Is(err, appserver.ErrNotInstalled):
		e = ErrUnavailable.Errorf("Codex was not found; install it with `npm install -g @openai/codex`, or set CODEX_BIN")
	case errors.Is(err, appserver.ErrUnsupportedVersion):
		e = ErrUnsupportedVersion.Errorf("this Codex is too old; update it with `npm install -g @openai/codex`")
	case errors.Is(err, appserver.ErrInputTooLong):
		e = ErrTooLarge.Errorf("the message is longer than Codex takes; put it in a file and name that")
	case errors.Is(err, appserver.ErrTooLarge):
		e = ErrTooLarge.Errorf("Codex's reply was too large to read; ask for less at a time")
	case errors.Is(err, appserver.ErrOverloaded):
		e = ErrUnavailable.Errorf("Codex is overloaded; try again shortly")
	case errors.As(err, new(*appserver.RPCError)):
		e = ErrUnavailable.Errorf("Codex refused the request; `%s` may say why", strings.TrimSpace("codexsup doctor "+thread))
	case cancelled(err):
		return AsError(err)
	default:
		e = ErrUnavailable.Errorf("Codex stopped or cannot be reached; try again, and see `codexsup doctor` if it goes on")
	}
	return e.because(err)
}

// writeError is nativeError for a write that is no effect of the model's.
func writeError(err error, thread string) *Error {
	if !errors.As(err, new(*Error)) && appserver.OutcomeOf(err) == appserver.Uncertain {
		return uncertain(err)
	}
	return nativeError(err, thread)
}

func uncertain(cause error) *Error {
	return ErrUncertain.Errorf("no answer came, so it is not known whether this was done, and it was not repeated; look before you try again").because(cause)
}

func storeError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	switch {
	case errors.Is(err, store.ErrNewer):
		return ErrUnsupportedVersion.Errorf("a newer codexsup wrote the store; update this one").because(err)
	case errors.Is(err, store.ErrDamaged):
		return ErrUnavailable.Errorf("the store is damaged and was left as it is; Codex's threads are not affected").because(err)
	case cancelled(err):
		return AsError(err)
	}
	return ErrUnavailable.Errorf("the store cannot be used; check the state folder's space and permissions").because(err)
}

// with returns a copy whose message begins with what was being done.
func (e *Error) with(format string, args ...any) *Error {
	wider := *e
	wider.Message = fmt.Sprintf(format, args...) + ": " + e.Message
	return &wider
}

// scrub makes Codex's account of a turn's trouble fit for any caller.
func scrub(text, home string) string {
	return textx.Clip(redact.Failure(strings.TrimSpace(text), home), 2000, "…")
}
