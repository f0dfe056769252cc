package gateway

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

var _ = []bool{
	mayCall("codexsup.chat", "$CHAT", readers), mayCall("codexsup.chats.watch", "", readers), mayCall("codexsup.history.page", "$CHAT", readers),
	mayCall("codexsup.image", `$CHAT,"id":"none"`, readers), mayCall("codexsup.stop", "$CHAT", writers), mayCall("codexsup.close", `"sessionKey":"none"`, writers),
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

func TestOpenClawsClientsHearEachTurnOnceWhoeverBeganIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	r, c, key := f.operator(codexsup.ScopeWrite), f.client(f.g.Token()), f.chat()
	final := func() string {
		for {
			if event := next[chatEvent](r, eventChat); event.State != "delta" {
				return fmt.Sprint(event.State, event.Message.Content)
			}
		}
	}
	var picture bytes.Buffer
	expect.OK(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	r.do("chat.send", fmt.Sprintf(`{"sessionKey":%q,"message":"one","attachments":[{"type":"image","content":%s}]}`, key, expect.Must(jsonx.Marshal(picture.Bytes()))(t)))
	expect.Same(t, "whether its own turn is heard", strings.Contains(final(), "one"), true)
	page := expect.Must(c.HistoryPage(f.ctx, key, codexsup.HistoryQuery{Limit: 2}))(t)
	expect.Same(t, "the image", expect.Must(c.Image(f.ctx, key, page.Messages[0].Images[0].ID))(t).Data, picture.Bytes())

	// The goal makes Codex begin a turn by itself, which waits until it is stopped.
	held := codextest.HoldBetween("by itself", "never")
	f.home.Model.Enqueue(codextest.CreateGoal("go on"), codextest.Say("two"), held.Reply)
	expect.Must(c.Send(f.ctx, key, codexsup.Input{Text: "set a goal"}))(t)
	expect.Same(t, "whether another caller's turn is heard", strings.Contains(final(), "two"), true)
	own := next[chatEvent](r, eventChat)
	expect.Same(t, "Codex's own turn", own.DeltaText, "by itself")
	r.do("chat.abort", `{"sessionKey":"`+key+`"}`)
	end := next[chatEvent](r, eventChat)
	expect.Same(t, "its end", []string{end.RunID, end.State}, []string{own.RunID, "aborted"})
}
