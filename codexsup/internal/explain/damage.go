package explain

import (
	"errors"
	"regexp"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
)

// damage has Codex's words for a rollout that it cannot load.
var damage = regexp.MustCompile(`did not contain valid UTF-8|failed to read session metadata|is missing an ordinal|rollout shrank|invalid paginated history lineage`)

// Damaged is the error for a refusal that a rescue can cure, and nil for any other.
func Damaged(err error, thread string) *api.Error {
	if refusal, ok := errors.AsType[*appserver.RPCError](err); !ok || thread == "" || !damage.MatchString(refusal.Message) {
		return nil
	}
	return api.ErrUnavailable.Errorf("Codex cannot load thread %s, whose rollout is damaged; a rescue makes a working thread from what is left", thread).
		Lasting().Then(api.StepRescue, thread).Because(err)
}

// RejectedHistory is a notice for a turn that failed on encrypted content.
const RejectedHistory = "The provider has rejected encrypted content in this thread's history, so every turn will fail. " +
	"A rescue of the thread leaves that content out, and the result can be continued in full."
