package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

// brief reports whether results go to a screen, where ids, paths and times
// have short forms. A pipe gets them whole.
func (a *app) brief() bool { return a.Out.Width > 0 }

func (a *app) threadID(id string) string {
	if a.brief() {
		return codexsup.ShortID(id)
	}
	return id
}

func (a *app) folder(path string) string {
	if a.brief() {
		return fromHome(path)
	}
	return path
}

func fromHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil {
		if below, err := filepath.Rel(home, path); err == nil && filepath.IsLocal(below) {
			return filepath.Join("~", below)
		}
	}
	return path
}

// toHome expands a leading ~ in a path that no shell has seen.
func toHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

func (a *app) chatKey(key string) string {
	if a.brief() {
		return shortKey(key)
	}
	return key
}

const day = 24 * time.Hour

func (a *app) moment(t time.Time) string {
	if a.brief() || t.Unix() == 0 {
		return ago(t)
	}
	return t.UTC().Format("2006-01-02T15:04Z")
}

func ago(t time.Time) string {
	switch age := time.Since(t); {
	case t.Unix() == 0:
		return "-"
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%dm ago", age/time.Minute)
	case age < 2*day:
		return fmt.Sprintf("%dh ago", age/time.Hour)
	case age < 100*day:
		return fmt.Sprintf("%dd ago", age/day)
	}
	return t.Format(time.DateOnly)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// printTimed writes one line of a watch: the time, a word of this width, and as much text as fits.
func (a *app) printTimed(style console.Style, word string, width int, text string) {
	a.Out.Paint(console.Dim, "%s  ", time.Now().Format(time.TimeOnly))
	a.Out.Paint(style, "%-*s  ", width, word)
	a.Out.Printf("%s\n", a.Out.Fit(text, len(time.TimeOnly)+2+width+2))
}
