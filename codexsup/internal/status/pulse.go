package status

import (
	"context"

	"github.com/codexsup/go-sdk/internal/holder"
	"github.com/codexsup/go-sdk/rollout"
)

// needsPulse reports whether some thread could move on with no notice, so that it has to be looked at.
func (t *tracker) needsPulse() bool {
	for _, thread := range t.threads {
		if thread.atRisk() || t.unwatched(thread) {
			return true
		}
	}
	return false
}

// unwatched reports whether a thread's turn could move on with no notice, as when the system has no more watches.
func (t *tracker) unwatched(thread *thread) bool {
	return t.dir != "" && thread.watch == nil && thread.progress.Phase == rollout.Open && thread.unread == nil && !thread.died
}

func (t *tracker) takePulse(ctx context.Context) {
	if !t.needsPulse() {
		return
	}
	held := holder.All(t.dir)
	for id, thread := range t.threads {
		if lock := held.Of(id); thread.atRisk() && lock != thread.lock || t.unwatched(thread) {
			thread.lock = lock
			t.refresh(ctx, thread)
		}
	}
}
