package chats

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/model"
)

const (
	defaultPage = 100
	// maxPageText bounds a page's text and tool calls, in bytes.
	maxPageText = 8 << 20
)

// History gives all of a Chat's messages after one.
func (s *Service) History(ctx context.Context, key, afterID string) (api.History, error) {
	after, err := messageID(afterID)
	if err != nil {
		return api.History{}, err
	}
	return s.history(ctx, key, true, store.Range{After: after})
}

// HistoryPage looks at the Chat's thread only for the page that a reading begins
// with or that ends it, so that paging does not ask Codex again and again.
func (s *Service) HistoryPage(ctx context.Context, key string, q api.HistoryQuery) (api.History, error) {
	after, badAfter := messageID(q.After)
	before, badBefore := messageID(q.Before)
	switch {
	case badAfter != nil || badBefore != nil:
		return api.History{}, cmp.Or(badAfter, badBefore)
	case q.Limit < 0 || q.Limit > api.MaxPageMessages:
		return api.History{}, api.ErrInvalidArgument.Errorf("the limit is %d, and must be from 1 to %d messages", q.Limit, api.MaxPageMessages)
	}
	page := store.Range{After: after, Before: before, Limit: cmp.Or(q.Limit, defaultPage), Bytes: maxPageText, Newest: after == 0 && !q.Oldest}
	if before != 0 || after != 0 {
		if history, err := s.history(ctx, key, false, page); err != nil || history.More || before != 0 {
			return history, err
		}
	}
	return s.history(ctx, key, true, page)
}

func messageID(given string) (int64, error) {
	id := records.ParseMessageID(given)
	if given != "" && id == 0 {
		return 0, api.ErrInvalidArgument.Errorf("%.80q is not a message id", given)
	}
	return id, nil
}

func (s *Service) history(ctx context.Context, key string, look bool, page store.Range) (api.History, error) {
	if err := s.Caller.Require(api.ScopeRead); err != nil {
		return api.History{}, err
	}
	var trouble error
	if look {
		trouble = s.sync(ctx, key)
	}
	for {
		history, record, err := s.snapshot(ctx, key, page)
		switch {
		case err != nil:
			return api.History{}, err
		case look:
			history.Chat = s.examine(ctx, record, trouble)
		default:
			history.Chat = s.show(s.Driver.Inspector(), record)
		}
		if !s.Store.Overtaken(ctx, record, history.Chat) {
			return history, nil
		}
	}
}

// snapshot reads a page of messages together with their Chat's record.
func (s *Service) snapshot(ctx context.Context, key string, page store.Range) (history api.History, record store.Chat, err error) {
	history.Messages = []api.Message{}
	err = s.Store.Read(ctx, func(r store.Reader) (err error) {
		if record, err = records.ChatIn(r, key); err != nil {
			return err
		}
		rows, more, err := readPage(r, key, page)
		for _, m := range rows {
			history.Messages = append(history.Messages, shown(m, record))
		}
		history.More = more
		return err
	})
	return history, record, err
}

// readPage gives the messages that are not hidden, and whether any lie beyond them.
func readPage(r store.Reader, key string, page store.Range) (rows []store.Message, more bool, err error) {
	for {
		if rows, err = r.Page(key, page); err != nil || len(rows) == 0 {
			return nil, false, err
		}
		if page.Limit != 0 {
			if rows = fitting(rows, page.Newest); page.Newest {
				page.Before = rows[0].ID
			} else {
				page.After = rows[len(rows)-1].ID
			}
			beyond := page
			beyond.Limit = 1
			next, err := r.Page(key, beyond)
			if more = len(next) > 0; err != nil {
				return nil, false, err
			}
		}
		if rows = slices.DeleteFunc(rows, func(m store.Message) bool { return m.Reverted }); len(rows) > 0 || !more {
			return queuedLast(rows, more && !page.Newest), more, nil
		}
	}
}

// fitting cuts a page whose tool calls take it past its bound, which the store
// does not count.
func fitting(rows []store.Message, newest bool) []store.Message {
	size := 0
	for n := range rows {
		i := n
		if newest {
			i = len(rows) - 1 - n
		}
		size += min(len(rows[i].Text), api.MaxShownText)
		for _, entry := range rows[i].Work {
			size += len(entry.Title) + len(entry.Input) + len(entry.Text) + len(entry.Diff)
		}
		switch {
		case size <= maxPageText || n == 0:
		case newest:
			return rows[i+1:]
		default:
			return rows[:i]
		}
	}
	return rows
}

// queuedLast shows what waits below what runs, unless the page's last id is
// needed to go on from.
func queuedLast(rows []store.Message, keepOrder bool) []store.Message {
	waits := func(m store.Message) bool { return m.Delivery == model.Queued }
	if keepOrder || !slices.ContainsFunc(rows, waits) {
		return rows
	}
	queued := slices.DeleteFunc(slices.Clone(rows), func(m store.Message) bool { return !waits(m) })
	return append(slices.DeleteFunc(rows, waits), queued...)
}

func shown(m store.Message, chat store.Chat) api.Message {
	return api.Message{
		ID: records.MessageID(m.ID), Role: m.Role, Time: m.Time, Turn: m.Turn, Imported: m.Imported, Steered: m.Steered,
		Text: textx.Clip(m.Text, api.MaxShownText, "\n\n[Message shortened; Codex has all of it]"), Shortened: len(m.Text) > api.MaxShownText,
		Partial: m.Partial, Images: m.Images, Work: m.Work, Plan: m.Plan,
		IdempotencyKey: m.Send, Delivery: m.Delivery, Status: api.Status(m.Status), Cause: api.Cause(m.Cause), Failure: m.Failure,
		CanFork: m.Role == mirror.User && m.Turn != "" && !m.Steered && !chat.Route.Remote(),
	}
}

// Image gives one of a Chat's images with its bytes.
func (s *Service) Image(ctx context.Context, key, id string) (image api.Image, err error) {
	if err := s.Caller.Require(api.ScopeRead); err != nil {
		return image, err
	}
	err = s.Store.Read(ctx, func(r store.Reader) error {
		data, err := r.Note(key, records.ImageKind, id)
		if errors.Is(err, store.ErrNotFound) {
			return api.ErrNotFound.Errorf("the Chat has no image %.80q", id)
		}
		image = api.Image{ID: id, Type: http.DetectContentType(data), Data: data}
		return err
	})
	return image, err
}
