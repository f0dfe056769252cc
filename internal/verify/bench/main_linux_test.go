package main

import (
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/model"
)

func TestEveryInterfaceIsTimed(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts Codex")
	}
	var out strings.Builder
	if err := run(t.Context(), []string{"-threads", "50", "-repeat", "1", "-cache", t.TempDir()}, &out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	for _, f := range []feature{firstPage, wholeCatalog, warmPage, searchMiss, showing, transcript, archiving, searching, renaming} {
		_, rest, found := strings.Cut(out.String(), "| "+string(f)+" |")
		if row, _, _ := strings.Cut(rest, "\n"); !found || strings.Contains(row, "  |") {
			t.Errorf("an interface has no figure for %q:\n%s", f, &out)
		}
	}
}

func TestAuditFindsLostAndDoubledMessages(t *testing.T) {
	completed, cut := message{started: true, completed: true}, message{started: true}
	for _, c := range []struct {
		message message
		found   traces
		sound   bool
	}{
		{completed, traces{1, 1, 1, model.Delivered}, true},
		{cut, traces{1, 0, 0, model.Undelivered}, true},
		{message{}, traces{}, true},
		{completed, traces{1, 2, 1, model.Delivered}, false},
		{completed, traces{1, 1, 0, model.Delivered}, false},
		{cut, traces{}, false},
		{cut, traces{1, 0, 0, model.Delivered}, false},
		{cut, traces{1, 1, 0, model.Undelivered}, false},
		{cut, traces{1, 1, 0, model.InFlight}, false},
	} {
		if fault := c.message.fault(c.found); (fault == "") != c.sound {
			t.Errorf("%+v with %+v: fault %q", c.message, c.found, fault)
		}
	}
}
