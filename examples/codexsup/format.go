package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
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
	if home, err := os.UserHomeDir(); err == nil && a.brief() {
		if below, err := filepath.Rel(home, path); err == nil && filepath.IsLocal(below) {
			return filepath.Join("~", below)
		}
	}
	return path
}

const day = 24 * time.Hour

func (a *app) moment(t time.Time) string {
	switch age := time.Since(t); {
	case t.Unix() == 0:
		return "-"
	case !a.brief():
		return t.UTC().Format("2006-01-02T15:04Z")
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

var plainWord = regexp.MustCompile(`^[\w@%+:,./-][\w@%+:,./=-]*$`)

// commandText is a command line that can be pasted into a shell.
func commandText(args ...string) string {
	words := []string{"codexsup"}
	for _, arg := range args {
		if !plainWord.MatchString(arg) {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}

// next is the command line that follows this one, on the same Gateway or
// configuration. It leaves out the token.
func (a *app) next(args ...string) string {
	return commandText(withFlags(args, "--url", a.URL, "--config", a.Config)...)
}

// withFlags adds each flag that has a value, from pairs of name and value.
func withFlags(args []string, pairs ...string) []string {
	for i := 0; i < len(pairs); i += 2 {
		switch name, value := pairs[i], pairs[i+1]; {
		case strings.HasPrefix(value, "-"):
			args = append(args, name+"="+value)
		case value != "":
			args = append(args, name, value)
		}
	}
	return args
}
