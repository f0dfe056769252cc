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
