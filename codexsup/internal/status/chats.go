package status

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// chat is how one Chat stands.
type chat struct {
	// work has no State if the Chat's latest turn is long past.
	work  api.Work
	place model.Place
	// native is Codex's id for that turn, if it is known.
	native string
	// last is the latest end that its record has shown.
	last api.TurnEnd
	// others are the turns of other clients that have been shown since.
	others map[string]bool
}

// chats follows the Chats through the store's change feed.
type chats struct {
	s        *Service
	position int64
	byKey    map[string]chat
	// bound gives the key of the Chat that runs on a thread.
	bound map[model.Place]string
	// made caches whether a thread was made for a Chat.
	made map[model.Place]bool
}

// catchUp reads the Chats that have changed, and those that run, whose process
// may have died. It returns the steps that they have taken. places are the
// threads that adopt will be asked about.
func (c *chats) catchUp(ctx context.Context, places []model.Place) (steps []api.Work, err error) {
	first, dead := c.byKey == nil, map[string]bool{}
	for again := true; again && err == nil; {
		err = c.s.Store.Read(ctx, func(r store.Reader) error {
			changed, err := c.changed(r, first)
			if err != nil {
				return err
			}
			// Only a snapshot that is taken after an owner's end shows how it ended.
			described, known := make([]api.Chat, len(changed)), len(dead)
			for i, record := range changed {
				if described[i] = c.s.Describe(record); records.Inferred(record, described[i]) {
					dead[record.Claim.Owner] = true
				}
			}
			if again = len(dead) > known; again {
				return nil
			}
			for i, record := range changed {
				now, passed, err := c.read(r, record, described[i], first)
				if err != nil {
					return err
				}
				steps = append(steps, passed...)
				delete(c.bound, c.byKey[record.Key].place)
				c.byKey[record.Key], c.bound[now.place] = now, record.Key
			}
			return c.advance(r, places)
		})
	}
	return steps, err
}

// advance moves on to the snapshot's place in the feed, and notes which of the threads were made for a Chat.
func (c *chats) advance(r store.Reader, places []model.Place) error {
	position, err := r.Position()
	if err != nil {
		return err
	}
	if position != c.position {
		c.position, c.made = position, map[model.Place]bool{}
	}
	for _, place := range places {
		if _, known := c.made[place]; !known {
			if c.made[place], err = r.Made(place); err != nil {
				return err
			}
		}
	}
	return nil
}

// changed forgets the Chats that are gone.
func (c *chats) changed(r store.Reader, first bool) (changed []store.Chat, err error) {
	if first {
		c.byKey, c.bound, c.made = map[string]chat{}, map[model.Place]string{}, map[model.Place]bool{}
		return r.Chats()
	}
	keys, err := r.Changes(c.position)
	if err != nil {
		return nil, err
	}
	for _, running := range c.running() {
		keys = append(keys, running.SessionKey)
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		switch record, err := r.Chat(key); {
		case errors.Is(err, store.ErrNotFound):
			delete(c.bound, c.byKey[key].place)
			delete(c.byKey, key)
		case err != nil:
			return nil, err
		default:
			changed = append(changed, record)
		}
	}
	return changed, nil
}

func (c *chats) items() (items []api.Work) {
	for _, chat := range c.byKey {
		if chat.work.State != "" && !expired(chat.work) {
			items = append(items, chat.work)
		}
	}
	return items
}

func (c *chats) running() []api.Work { return slices.DeleteFunc(c.items(), ended) }

// read also gives the steps since the read before: each turn's end, and each request that waits.
func (c *chats) read(r store.Reader, record store.Chat, described api.Chat, first bool) (now chat, steps []api.Work, err error) {
	was := c.byKey[record.Key].work
	now.place = model.Place{Host: record.Route.Host, Thread: cmp.Or(record.Thread, record.Intent)}
	now.work = api.Work{
		HostID: cmp.Or(described.HostID, api.LocalHost), ThreadID: record.Thread, SessionKey: record.Key, Name: record.Title, Cwd: record.Cwd,
	}
	if record.Last != nil {
		now.last = *record.Last
	}
	before := c.byKey[record.Key]
	if now.others = before.others; !first && now.last != before.last {
		if steps, err = now.endsSince(r, before.last, record.CreatedAt); err != nil {
			return now, nil, err
		}
		now.others = nil
	}
	if now.others == nil {
		now.others = map[string]bool{}
	}
	// A message that is sent again runs under the id of the turn that failed.
	if last := described.Last; last != nil && last.TurnID != described.TurnID {
		end := now.work
		end.TurnID, end.Since = last.TurnID, last.At/1000
		if last.Cause == api.CauseLost && was.TurnID == last.TurnID {
			// The record of a turn whose process died has only its start.
			if end.Since = max(end.Since, was.Since); !ended(was) {
				end.Since = time.Now().Unix()
			}
		}
		if now, err = now.after(r, end, *last); now.work.State != "" {
			steps = append(steps, now.work)
		}
	}
	if described.TurnID == "" || err != nil {
		return now, steps, err
	}
	snapshot, _, err := turns.Shared.Get(r, record.Key, described.TurnID)
	now.work.TurnID, now.work.State, now.work.Since = described.TurnID, api.WorkWorking, described.Since/1000
	now.work.Doing, now.work.Detail = thinking, ""
	for _, step := range snapshot.Steps {
		if step.Status == appserver.TurnInProgress {
			now.work.Doing, now.work.Detail = cmp.Or(itemActivities[step.Type], usingTool), oneLine(step.Title)
		}
	}
	for i, request := range snapshot.Requests {
		wait := now.work
		wait.State, wait.Since, wait.WaitID = api.WorkWaiting, record.WaitingSince/1000, records.Digest(wait.TurnID + " " + request.ID)[:12]
		if wait.Doing, wait.Detail = needsApproval, oneLine(api.Script(request.Command)); request.Kind == api.RequestUserInput {
			wait.Doing = needsAnswer
		}
		if steps = append(steps, wait); i == 0 {
			now.work = wait
		}
	}
	return now, steps, err
}

// maxPassed bounds the messages that are searched for turns which have ended between two reads.
const maxPassed = 256

// endsSince gives the ends of the turns between an earlier one and the last,
// which is the only one that the record keeps.
func (c chat) endsSince(r store.Reader, before api.TurnEnd, created int64) (ends []api.Work, err error) {
	key, floor := c.work.SessionKey, max(before.At, created)
	var sent store.Message
	if before.TurnID != "" {
		if sent, err = r.MessageBySend(key, before.TurnID); err == nil {
			floor = 0 // A message that was queued is older than that end.
		} else if !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
	}
	messages, err := r.Page(key, store.Range{After: sent.ID, Limit: maxPassed, Newest: true})
	for _, m := range messages {
		if m.Delivery != model.Delivered || m.Steered || m.Status == "" || m.Time < floor || m.Send == c.last.TurnID || c.others[m.Turn] {
			continue
		}
		work := c.work
		work.TurnID, work.Since = m.Send, c.last.At/1000
		passed, err := c.after(r, work, api.TurnEnd{TurnID: m.Send, Status: api.Status(m.Status), Cause: api.Cause(m.Cause), Failure: m.Failure})
		if err != nil {
			return nil, err
		}
		if passed.work.State != "" {
			ends = append(ends, passed.work)
		}
	}
	return ends, err
}

var itemActivities = map[string]string{appserver.ItemCommand: runningCommand, appserver.ItemFileChange: editingFiles}

// after is the Chat once its turn has ended, unless that is long past.
func (c chat) after(r store.Reader, work api.Work, end api.TurnEnd) (chat, error) {
	switch {
	case end.Cause == api.CauseLost:
		work.State, work.Doing = api.WorkFailed, died
	case end.Status == api.Failed:
		work.State, work.Doing, work.Detail = api.WorkFailed, failed, oneLine(end.Failure)
	case end.Status == api.Interrupted:
		work.State, work.Doing = api.WorkFinished, stopped
	default:
		work.State, work.Doing = api.WorkFinished, completed
	}
	if expired(work) {
		return c, nil
	}
	sent, err := r.MessageBySend(work.SessionKey, end.TurnID)
	var messages []store.Message
	if err == nil && sent.Turn != "" && end.Status == api.Completed {
		messages, err = r.MessagesOfTurn(work.SessionKey, sent.Turn)
		work.Detail = oneLine(turns.AnswerIn(messages))
	} else if errors.Is(err, store.ErrNotFound) {
		err = nil // Codex began the turn by itself.
	}
	c.work, c.native = work, sent.Turn
	return c, err
}

// adopt gives a thread's item as it is shown beside the Chats. A turn of a
// Chat has the Chat's item, and a later one by another client the thread's.
func (c *chats) adopt(place model.Place, work api.Work) (_ api.Work, shown bool) {
	key, bound := c.bound[place]
	if !bound {
		return work, !c.made[place]
	}
	owner := c.byKey[key]
	work.SessionKey, work.Name = key, cmp.Or(owner.work.Name, work.Name)
	if shown = owner.yieldsTo(work); shown {
		owner.others[work.TurnID] = true
	}
	return work, shown
}

// yieldsTo reports whether a state of the Chat's thread is that of a later turn than the Chat's own.
func (c chat) yieldsTo(work api.Work) bool {
	switch {
	case c.work.State == "":
		return true
	case !ended(c.work), c.native != "" && c.native == work.TurnID:
		return false
	case c.native != "" && !ended(work):
		return work.Since >= c.work.Since
	}
	// The rollout may be read late, and then tells of the Chat's earlier turns too.
	return work.Since > c.work.Since
}
