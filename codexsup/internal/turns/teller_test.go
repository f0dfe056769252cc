package turns

import (
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
)

func TestDeltasAddUpToTheMessage(t *testing.T) {
	var teller Teller
	var joined, whole string
	for _, snapshot := range []struct {
		text    string
		partial bool
	}{{"I", true}, {"I", true}, {"I see 1.", false}, {"I see 1.", false}} {
		step := Step{Entry: api.Entry{ID: "m", Type: appserver.ItemAgentMessage, Text: snapshot.text}, Partial: snapshot.partial}
		for _, e := range teller.Next(Progress{Steps: []Step{step}}) {
			if e.Type == api.EventItem {
				whole += e.Entry.Text
			}
			joined += e.Text
		}
	}
	if joined != "I see 1." || whole != joined {
		t.Errorf("the deltas give %q and the items %q", joined, whole)
	}
}
