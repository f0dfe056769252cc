package codexsup_test

import (
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestATurnSaysThatTheModelHasChanged(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat("first")
	f.changeModel(key, "chosen-natively")
	var notices string
	for _, event := range f.watch(key, codexsup.Input{Text: "second"}, nil) {
		if event.Type == codexsup.EventNotice {
			notices += event.Text + "\n"
		}
	}
	expect.Contains(t, notices, "now runs on the model chosen-natively", "last turn ran on "+codextest.DefaultModel)
}

func TestFastModeGoesOnAndOffInPlace(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	key := expect.Must(f.carryOn(f.source("one").ID, inPlace))(t).Key
	for _, c := range []struct{ command, tier string }{{"/codex fast on", "fast"}, {"/codex fast off", "default"}} {
		f.say(key, c.command)
		f.say(key, "go on")
		resumes := f.proxy.Calls("thread/resume")
		if params := string(resumes[len(resumes)-1].Params); !strings.Contains(params, `"service_tier":"`+c.tier+`"`) {
			t.Errorf("after %s the thread is resumed with %s", c.command, params)
		}
	}
}
