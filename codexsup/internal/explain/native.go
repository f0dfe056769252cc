package explain

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/redact"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/model"
)

// BadCursor is the error for a cursor that no list gave.
func BadCursor() *api.Error { return Native(appserver.ErrInvalidCursor, "") }

// Cancelled reports whether a context's end is the cause.
func Cancelled(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

var missingProvider = regexp.MustCompile("(?i)model provider ([`“][^`”]{1,100}[`”])(?: not found|, which is no longer configured)")

// Native puts an App Server's error about a thread into our own words.
// The original stays as the cause, which only the owner sees.
func Native(err error, thread string) *api.Error {
	if known, ok := errors.AsType[*api.Error](err); ok {
		return known
	}
	e := Damaged(err, thread)
	switch {
	case e != nil:
	case errors.Is(err, appserver.ErrNoThread):
		return Refusal(model.NoThread, thread)
	case errors.Is(err, appserver.ErrArchived):
		return Refusal(model.ThreadArchived, thread)
	case errors.Is(err, appserver.ErrHeld):
		return Refusal(model.HeldElsewhere, thread)
	case errors.Is(err, appserver.ErrNoActiveTurn):
		return api.ErrIneligible.Errorf("thread %s is not running that turn any more", thread)
	case errors.Is(err, appserver.ErrInvalidCursor):
		return api.ErrInvalidArgument.Errorf("the cursor is not one that this list gave; start again without it")
	case errors.Is(err, appserver.ErrNotInstalled):
		e = api.ErrUnavailable.Errorf("Codex was not found; install it with `npm install -g @openai/codex`, or set CODEX_BIN").Lasting()
	case errors.Is(err, appserver.ErrUnsupportedVersion):
		e = api.ErrUnsupportedVersion.Errorf("this Codex is too old; update it with `npm install -g @openai/codex`")
	case errors.Is(err, appserver.ErrInputTooLong):
		e = api.ErrTooLarge.Errorf("the message is longer than Codex takes; put it in a file and name that")
	case errors.Is(err, appserver.ErrTooLarge):
		e = api.ErrTooLarge.Errorf("Codex's reply was too large to read; ask for less at a time")
	case errors.Is(err, appserver.ErrOverloaded):
		e = api.ErrUnavailable.Errorf("Codex is overloaded; try again shortly")
	case errors.Is(err, appserver.ErrUnresponsive):
		e = api.ErrUnavailable.Errorf("Codex stopped answering, so it was replaced; try again")
	case missingProvider.MatchString(err.Error()):
		e = api.ErrUnavailable.Errorf("the thread's model provider %s is not in Codex's configuration; put it back, or close the Chat and continue its source again",
			missingProvider.FindStringSubmatch(err.Error())[1]).Lasting().Then(api.StepClose, "")
	case errors.As(err, new(*appserver.RPCError)):
		e = api.ErrUnavailable.Errorf("Codex refused the request; a diagnosis may say why").Lasting().Then(api.StepDiagnose, thread)
	case Cancelled(err):
		return api.AsError(err)
	default:
		e = api.ErrUnavailable.Errorf("Codex stopped or cannot be reached; try again, and have it diagnosed if this goes on").Then(api.StepDiagnose, "")
	}
	return e.Because(err)
}

// Uncertain is the error for a write that may have been done.
func Uncertain(cause error) *api.Error {
	return api.ErrUncertain.Errorf("no answer came, so it is not known whether this was done, and it was not repeated; look before you try again").Because(cause)
}

// Store puts the store's error into our own words.
func Store(err error) *api.Error {
	if known, ok := errors.AsType[*api.Error](err); ok {
		return known
	}
	switch {
	case errors.Is(err, store.ErrGone):
		return api.ErrUnavailable.Errorf("the state folder was deleted, moved or replaced while it was in use; put it back if you want its Chats, then restart this program").Lasting().Because(err)
	case errors.Is(err, store.ErrNewer):
		return api.ErrUnsupportedVersion.Errorf("a newer codexsup wrote the store; update this one").Because(err)
	case errors.Is(err, store.ErrDamaged):
		return api.ErrUnavailable.Errorf("the store is damaged and was left as it is; Codex's threads are not affected").Lasting().Because(err)
	case Cancelled(err):
		return api.AsError(err)
	}
	return api.ErrUnavailable.Errorf("the store cannot be used; check the state folder's space and permissions").Because(err)
}

// Scrub makes Codex's account of a turn's trouble fit for any caller.
func Scrub(text, home string) string {
	return textx.Clip(redact.Failure(strings.TrimSpace(text), home), 2000, "…")
}

// ErrSuperseded is the cause when a write was held back only because its
// connection or configuration had been replaced. A new attempt would get the
// current ones.
var ErrSuperseded = errors.New("the connection or its settings were replaced")

// Superseded is the error whose cause is [ErrSuperseded].
func Superseded() *api.Error {
	return api.ErrUnavailable.Errorf("the connection to Codex changed before this was sent; try again").Because(ErrSuperseded)
}

// TurnFailed comes before the cause in the message of an [ErrTurnFailed].
const TurnFailed = "the turn failed: "

// OversizedTurn is the error for a turn that fits no page. Past is the cursor after it.
func OversizedTurn(thread, past string) *api.Error {
	next := "it is the thread's oldest"
	if past != "" {
		next = "the older turns follow from the cursor '" + past + "'"
	}
	e := api.ErrTooLarge.Errorf("a turn of thread %s is too large for a page and can only be read in Codex; %s", thread, next)
	e.NextCursor = past
	return e
}

// NoHistory is the error for a thread whose turns Codex has not indexed.
func NoHistory(id string) *api.Error {
	return api.ErrIneligible.Errorf("Codex shows no turns for thread %[1]s, as after its rollout was copied from another home; open it once with `codex resume %[1]s`", id)
}

// NoFiles refuses what cannot be done through Codex's protocol alone.
func NoFiles() *api.Error {
	return api.ErrIneligible.Errorf("this needs the Codex home's files, which a WebSocket App Server does not share; do it on that server's machine")
}
