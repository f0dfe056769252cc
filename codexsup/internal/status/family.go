package status

import (
	"cmp"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/internal/catalog"
)

// maxDepth bounds a walk up a thread's ancestors, which damaged data could make a cycle.
const maxDepth = 64

// root is the thread that a person began, or nil if that is not known.
func (t *tracker) root(thread *thread) *thread {
	for range maxDepth {
		if thread == nil || thread.ParentThreadID == "" {
			return thread
		}
		thread = t.threads[thread.ParentThreadID]
	}
	return nil
}

// families gives the spawned threads of each root.
func (t *tracker) families() map[*thread][]*thread {
	spawned := map[*thread][]*thread{}
	for _, thread := range t.threads {
		if thread.ParentThreadID != "" {
			spawned[t.root(thread)] = append(spawned[t.root(thread)], thread)
		}
	}
	return spawned
}

// urgency orders the states within one family, where an end counts only if nothing runs.
var urgency = map[api.WorkState]int{api.WorkWaiting: 3, api.WorkUnknown: 2, api.WorkWorking: 1}

// work is the item of a thread together with those that it has spawned.
func (t *tracker) work(root *thread, families map[*thread][]*thread) (work api.Work, shown bool) {
	if root == nil {
		return work, false
	}
	return t.item(root, withSpawned(root.standing(), families[root]))
}

// withSpawned is the most pressing of a thread's own state and those of its spawned threads.
func withSpawned(work api.Work, family []*thread) api.Work {
	for _, spawned := range family {
		other := spawned.standing()
		if other.State == api.WorkWorking {
			other.Doing, other.Detail = runningAgent, ""
		}
		order := cmp.Or(urgency[other.State]-urgency[work.State], int(work.Since-other.Since), cmp.Compare(work.WaitID, other.WaitID))
		if order > 0 && urgency[other.State] > 0 {
			work = other
		}
	}
	return work
}

// item gives a state of the family under the name of its root.
func (t *tracker) item(root *thread, work api.Work) (_ api.Work, shown bool) {
	if root == nil || !root.Source.Interactive() {
		return work, false
	}
	work.ThreadID, work.TurnID, work.Name, work.Cwd = root.ID, root.progress.TurnID, catalog.Title(root.Thread), root.Cwd
	work.Detail = explain.Scrub(work.Detail, t.dir)
	return work, work.State != "" && !expired(work)
}
