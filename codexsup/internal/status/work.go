package status

import (
	"cmp"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
)

// lately is how long a turn that has ended stays in view.
const lately = time.Hour

func ended(work api.Work) bool { return work.State == api.WorkFinished || work.State == api.WorkFailed }

// expiry is when an item leaves the view, and zero for one that has not ended.
func expiry(work api.Work) time.Time {
	if !ended(work) {
		return time.Time{}
	}
	return time.Unix(work.Since, 0).Add(lately)
}

func expired(work api.Work) bool { return ended(work) && !expiry(work).After(time.Now()) }

var states = []api.WorkState{api.WorkWaiting, api.WorkWorking, api.WorkFailed, api.WorkFinished, api.WorkUnknown}

// compare is the order of [api.Overview.Items].
func compare(a, b api.Work) int {
	age := cmp.Compare(a.Since, b.Since)
	if ended(a) {
		age = -age
	}
	return cmp.Or(slices.Index(states, a.State)-slices.Index(states, b.State), age,
		cmp.Compare(a.HostID, b.HostID), cmp.Compare(a.ThreadID, b.ThreadID), cmp.Compare(a.SessionKey, b.SessionKey))
}
