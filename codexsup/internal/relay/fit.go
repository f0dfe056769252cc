package relay

import (
	"iter"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/textx"
)

const (
	// surelyFits is a text that fits maxEncoded even if every byte is escaped to six.
	surelyFits = 2 << 20
	maxEncoded = 16 << 20
)

// Shorten cuts a text that would not fit in one frame, and says so in it.
func Shorten(text string) string {
	if len(text) <= surelyFits || len(text) <= maxEncoded && len(jsonx.AppendText(nil, text)) <= maxEncoded {
		return text
	}
	return textx.Clip(text, surelyFits, "\n\n[Shortened; the thread has all of it]")
}

// Fit gives events that each fit in one frame. A long delta comes in pieces.
func Fit(events iter.Seq2[api.Event, error]) iter.Seq2[api.Event, error] {
	return func(yield func(api.Event, error) bool) {
		for event, err := range events {
			for event.Type == api.EventDelta && len(event.Text) > surelyFits {
				piece := event
				piece.Text = textx.Clip(event.Text, surelyFits, "")
				event.Text = event.Text[len(piece.Text):]
				if !yield(piece, nil) {
					return
				}
			}
			event.Text = Shorten(event.Text)
			if event.Entry != nil && len(event.Entry.Text) > surelyFits {
				event.Entry = new(*event.Entry) // other readers have the same one
				event.Entry.Text = Shorten(event.Entry.Text)
			}
			if !yield(event, err) {
				return
			}
		}
	}
}

// Size is about how many bytes an event holds.
func Size(event api.Event) int {
	if event == (api.Event{Type: event.Type, TurnID: event.TurnID, ItemID: event.ItemID, Text: event.Text}) {
		return len(event.Type) + len(event.ItemID) + len(event.Text)
	}
	data, _ := jsonx.Marshal(&event) // it came as JSON
	return len(data)
}
