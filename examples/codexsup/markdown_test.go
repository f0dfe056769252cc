package main

import (
	"testing"
	"time"
)

func TestAMessageCutOffInACodeBlockIsClosed(t *testing.T) {
	for text, added := range map[string]string{
		"```go\nx":              "\n```",
		"```go\nx\n```":         "",
		"````\n```\nx":          "\n````",
		"~~~\n```\n~~~":         "",
		"```inline``` and more": "",
	} {
		if got := withFenceClosed(text); got != text+added {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestSinceTakesDatesAndAges(t *testing.T) {
	zone := time.FixedZone("east", 2*60*60)
	now := time.Date(2026, 5, 24, 15, 30, 0, 0, zone)
	for given, want := range map[since]string{
		"today": "05-24 00:00", "yesterday": "05-23 00:00", "2026-05-01": "05-01 00:00", "2026-05-01T10:00Z": "05-01 12:00",
		"90m": "05-24 14:00", "7d": "05-17 15:30", "2w": "05-10 15:30", "-1d": "", "d": "", "7": "", "2026-13-01": "",
	} {
		got := ""
		if second, err := given.seconds(now); err == nil {
			got = time.Unix(second, 0).In(zone).Format("01-02 15:04")
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", given, got, want)
		}
	}
}
