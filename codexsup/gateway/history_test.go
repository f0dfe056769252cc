package gateway

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/verify/memstore"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestAHistoryThatEscapesMakeLongerThanAFrameComesInPages(t *testing.T) {
	t.Parallel()
	chats := memstore.New()
	f := newFixture(t, func(s *setup) { s.sup.Store = chats })
	key := expect.Must(f.sup.NewChat(f.ctx, codexsup.ChatOptions{}))(t).Key
	for _, size := range []int{2 << 20, 2 << 20, 1} {
		expect.OK(t, chats.Update(f.ctx, func(tx store.Tx) error {
			return expect.ErrOf(tx.Append(key, store.Message{Role: "user", Text: strings.Repeat("\x01", size)}))
		}))
	}
	c := f.client(f.g.Token())
	newest := expect.Must(c.HistoryPage(f.ctx, key, codexsup.HistoryQuery{}))(t)
	expect.Same(t, "the newest page's messages, and whether there are more", []any{len(newest.Messages), newest.More}, []any{2, true})
	if !reflect.DeepEqual(expect.Must(c.History(f.ctx, key, ""))(t), expect.Must(f.sup.History(f.ctx, key, ""))(t)) {
		t.Error("the client's history differs")
	}
}

func TestAHugeReplyIsShownShortened(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	c, key := f.client(f.g.Token()), f.chat()
	// Escaped, it is larger than a frame.
	huge := strings.Repeat("\x01", 4<<20) + strings.Repeat("x", 2<<20)
	f.home.Model.Enqueue(codextest.Stream(huge))
	turn, streamed := expect.Must(c.Send(f.ctx, key, codexsup.Input{Text: "go"}))(t), 0
	for event, err := range turn.Events(f.ctx) {
		if expect.OK(t, err); event.Type == codexsup.EventDelta {
			streamed += len(event.Text)
		}
	}
	expect.Same(t, "the bytes in deltas", streamed, len(huge))
	expect.Same(t, "whether the result says so", strings.Contains(expect.Must(turn.Wait(f.ctx))(t).Text, "[Shortened"), true)
	messages := expect.Must(c.History(f.ctx, key, ""))(t).Messages
	expect.Same(t, "whether the history says so", messages[len(messages)-1].Shortened, true)
	f.operator(codexsup.ScopeRead).do("chat.history", `{"sessionKey":"`+key+`"}`)
}

func TestOpenClawsHistoryIsReadInPagesFromAnyOffset(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var source codextest.Thread
	for i := range 5 {
		source.Turns = append(source.Turns, codextest.Turn{User: fmt.Sprint(i), Assistant: "answer"})
	}
	key := expect.Must(f.sup.Continue(f.ctx, codexsup.Ref{ThreadID: f.home.Add(source).ID}))(t).Key
	r := f.operator(codexsup.ScopeRead)
	for _, c := range []struct {
		offset int
		want   string
	}{{0, "3 4 4"}, {4, "1 4 8"}, {8, "0 2 0"}, {2, "2 4 6"}, {10, "0 0"}, {99, "0 0"}} {
		page := decode[chatHistoryResult](t, r.do("chat.history", fmt.Sprintf(`{"sessionKey":%q,"limit":4,"offset":%d}`, key, c.offset)))
		got := fmt.Sprint(len(page.Messages), page.NextOffset)
		if len(page.Messages) > 0 {
			got = fmt.Sprint(page.Messages[0].Content, " ", got)
		}
		expect.Same(t, fmt.Sprint("the first message, the count and the next offset from ", c.offset), got, c.want)
	}
}
