package status

import (
	"maps"
	"slices"

	"github.com/codexsup/go-sdk/codexsup/api"
)

// itemKey names a Chat, or else a thread.
type itemKey struct{ chat, host, thread string }

func keyOf(work api.Work) itemKey {
	if work.SessionKey != "" {
		return itemKey{chat: work.SessionKey}
	}
	return itemKey{host: work.HostID, thread: work.ThreadID}
}

// maxOccasions bounds what a mark remembers.
const maxOccasions = 256

// endOf comes before a turn's id in the name of its end.
const endOf = "end "

// mark is what a watch has told of an item.
type mark struct {
	host  string
	state api.WorkState
	// occasions are the latest that were told, oldest first.
	occasions []string
}

// occasion names the wait or the end that an item shows. It is empty for
// any other state, and where only a change of state tells one from the next.
func occasion(work api.Work) string {
	switch {
	case work.State == api.WorkWaiting && work.WaitID != "":
		return "wait " + work.WaitID
	case ended(work) && work.TurnID != "":
		return endOf + work.TurnID
	}
	return ""
}

// changes picks what is news from the steps and from where they have led. The
// first Overview has none, and no wait or end is told twice.
func (w *watch) changes(steps []api.Work, now api.Overview) (changed []api.Work) {
	for _, work := range slices.Concat(steps, now.Items) {
		was, known := w.told[keyOf(work)]
		m := mark{work.HostID, work.State, was.occasions}
		news := work.State != was.state
		if name := occasion(work); name != "" {
			if news = !slices.Contains(was.occasions, name); !news {
				continue
			}
			m.occasions = append(m.occasions[max(0, len(m.occasions)+1-maxOccasions):], name)
		}
		if work.SessionKey != "" && work.State == api.WorkWorking && !work.Joinable {
			// A message that is sent again runs under the same id, and will end anew.
			m.occasions = slices.DeleteFunc(m.occasions, func(name string) bool { return name == endOf+work.TurnID })
		}
		// An end can also come into view long after it happened, as with its host.
		if news && w.last != nil && (known || !ended(work) || work.Since >= w.began.Unix()) {
			changed = append(changed, work)
		}
		w.told[keyOf(work)] = m
	}
	shown := map[itemKey]bool{}
	for _, work := range now.Items {
		m := w.told[keyOf(work)]
		m.state = work.State
		w.told[keyOf(work)], shown[keyOf(work)] = m, true
	}
	maps.DeleteFunc(w.told, func(key itemKey, m mark) bool {
		// What was told of a host that is away still holds when it is back.
		return !shown[key] && !slices.ContainsFunc(now.Errors, func(e api.HostFailure) bool { return e.HostID == m.host })
	})
	return changed
}
