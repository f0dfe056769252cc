package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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
	args = slices.Clone(args)
	for i := 1; i < len(args) && a.Err.Width > 0; i++ {
		switch args[i-1] {
		case "--cursor":
			args[i] = shortenCursor(args[i])
		case "--host":
			args[i] = shortHostID(args[i])
		}
	}
	if a.Admin {
		args = append(args, "--admin")
	}
	return commandText(withFlags(args, "--url", a.URL, "--tls-ca", a.TLSCA, "--config", a.Config)...)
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
