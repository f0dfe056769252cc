package status

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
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
	return steps, c.s.Store.Read(ctx, func(r store.Reader) error {
		position, err := r.Position()
		if err != nil {
			return err
		}
		records, err := c.changed(r)
		if err != nil {
			return err
		}
		for _, record := range records {
			now, err := c.read(r, record)
			if err != nil {
				return err
			}
			delete(c.bound, c.byKey[record.Key].place)
			c.byKey[record.Key], c.bound[now.place] = now, record.Key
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
	})
}

// changed forgets the Chats that are gone.
func (c *chats) changed(r store.Reader) (records []store.Chat, err error) {
	if c.byKey == nil {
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
			records = append(records, record)
		}
	}
	return records, nil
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

func (c *chats) read(r store.Reader, record store.Chat) (chat, error) {
	described := c.s.Describe(record)
	now := chat{place: model.Place{Host: record.Route.Host, Thread: cmp.Or(record.Thread, record.Intent)}}
	now.work = api.Work{
		HostID: cmp.Or(described.HostID, api.LocalHost), ThreadID: record.Thread, SessionKey: record.Key, Name: record.Title, Cwd: record.Cwd,
	}
	if !described.Busy && time.Since(time.UnixMilli(record.UpdatedAt)) > lately {
		return now, nil
	}
	messages, err := r.Page(record.Key, store.Range{Newest: true, Limit: 50})
	for _, m := range slices.Backward(messages) {
		if m.Send == "" {
			continue
		}
		last := messages[len(messages)-1]
		now.native, now.work.TurnID, now.work.Since = m.Turn, m.Send, last.Time/1000
		switch api.Status(m.Status) {
		case api.Completed:
			now.work.State, now.work.Doing, now.work.Detail = api.WorkFinished, completed, oneLine(last.Text)
		case api.Interrupted:
			now.work.State, now.work.Doing = api.WorkFinished, stopped
		case api.Failed:
			now.work.State, now.work.Doing, now.work.Detail = api.WorkFailed, failed, oneLine(m.Failure)
		default:
			if described.Busy {
				now.work.State, now.work.Doing, now.work.Since = api.WorkWorking, runningTurn, m.Time/1000
			}
		}
		break
	}
	return now, err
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
	switch {
	case owner.work.State == "":
		return work, true
	case !ended(owner.work):
		return work, false
	case owner.native != "" && work.TurnID != "":
		return work, owner.native != work.TurnID && (!ended(work) || work.Since >= owner.work.Since)
	}
	return work, work.Since > owner.work.Since
}
