package main

import (
	"strconv"
	"time"
)

// since is the value of --since.
type since string

// seconds gives the moment in Unix seconds, and 0 if the flag was not given.
func (s since) seconds(now time.Time) (int64, error) {
	text := string(s)
	year, month, date := now.Date()
	switch text {
	case "":
		return 0, nil
	case "today":
		return time.Date(year, month, date, 0, 0, 0, 0, now.Location()).Unix(), nil
	case "yesterday":
		return time.Date(year, month, date-1, 0, 0, 0, 0, now.Location()).Unix(), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02 15:04"} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at.Unix(), nil
		}
	}
	if age, err := time.ParseDuration(text); err == nil && age > 0 {
		return now.Add(-age).Unix(), nil
	}
	days := map[byte]int{'d': 1, 'w': 7, 'y': 365}[text[len(text)-1]]
	if n, err := strconv.ParseUint(text[:len(text)-1], 10, 16); err == nil && days > 0 {
		return now.AddDate(0, 0, -int(n)*days).Unix(), nil
	}
	return 0, usage("--since %q is no time; give a date such as 2026-05-24, an age such as 12h, 7d or 2w, or today", text)
}
