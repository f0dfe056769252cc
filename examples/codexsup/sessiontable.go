package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

var sessionColumns = []console.Column{
	{Title: "THREAD"},
	{Title: "TITLE", Least: 28},
	{Title: "USED"},
	{Title: "STATUS", Least: 22},
	{Title: "FOLDER", Least: 16, KeepEnd: true, Optional: true},
	{Title: "BRANCH", Least: 14, Optional: true},
}

// show prints a table for each host.
func (c *sessionsCommand) show(a *app, hosts []codexsup.Host) {
	first := true
	for _, host := range hosts {
		if c.worthShowing(host) {
			c.showHost(a, host, first)
			first = false
		}
	}
}

// worthShowing leaves out a further home of this machine, such as an agent's,
// that has nothing to list and was not asked for.
func (c *sessionsCommand) worthShowing(host codexsup.Host) bool {
	further := strings.HasPrefix(host.HostID, codexsup.LocalHost+":")
	return !further || c.Place.Host != "" || len(host.Sessions) > 0 || host.NextCursor != "" || host.Error != nil
}

func (c *sessionsCommand) showHost(a *app, host codexsup.Host, first bool) {
	if !first {
		a.Out.Printf("\n")
	}
	a.Out.Paint(console.Bold, "%s", console.Line(host.Label))
	if host.Error != nil {
		a.Out.Paint(console.Dim, " · %s\n", console.Line(a.hostID(host.HostID)))
		a.Out.Paint(console.Red, "%s\n", console.Line(host.Error.Code+": "+host.Error.Message))
		return
	}
	a.Out.Paint(console.Dim, " · %s · %s\n", console.Line(a.hostID(host.HostID)), count(len(host.Sessions), "thread"))
	if len(host.Sessions) > 0 {
		rows := make([][]console.Cell, len(host.Sessions))
		for i, s := range host.Sessions {
			rows[i] = []console.Cell{
				{Text: a.threadID(s.ThreadID), Style: console.Cyan}, title(s), {Text: a.moment(lastUsed(s))}, standing(s),
				{Text: a.folder(s.Cwd), Style: console.Dim}, {Text: s.GitBranch, Style: console.Dim},
			}
		}
		a.Out.Table(sessionColumns, rows)
	}
	if host.NextCursor != "" {
		a.hint("More: %s", c.nextPage(a, host))
	}
}

func (c *sessionsCommand) nextPage(a *app, host codexsup.Host) string {
	args := withFlags([]string{"sessions"}, "--search", c.Search, "--cwd", c.Cwd, "--agent", c.Place.Agent)
	if c.Limit != nil {
		args = append(args, "--limit", strconv.Itoa(*c.Limit))
	}
	if c.Openings {
		args = append(args, "--openings")
	}
	return a.next(withFlags(args, "--host", host.HostID, "--cursor", host.NextCursor)...)
}

func lastUsed(s codexsup.Session) time.Time {
	seconds := cmp.Or(s.RecencyAt, s.UpdatedAt, s.CreatedAt)
	if seconds >= 1e12 { // OpenClaw may give milliseconds
		seconds /= 1000
	}
	return time.Unix(seconds, 0)
}

func title(s codexsup.Session) console.Cell {
	switch {
	case s.Name != "":
		return console.Cell{Text: s.Name}
	case s.Opening != "":
		return console.Cell{Text: "“" + s.Opening + "”", Style: console.Dim}
	}
	return console.Cell{Text: "(untitled)", Style: console.Dim}
}

// standing says what is known of a thread's use, the most pressing fact first.
func standing(s codexsup.Session) console.Cell {
	switch {
	case s.Status == "active":
		return console.Cell{Text: strings.Join(append([]string{"active"}, s.ActiveFlags...), ", "), Style: console.Green}
	case s.Status == "systemError":
		return console.Cell{Text: "error", Style: console.Red}
	case s.HeldBy != nil:
		return console.Cell{Text: fmt.Sprintf("held by %s %d", s.HeldBy.Program, s.HeldBy.PID), Style: console.Yellow}
	case s.Activity == codexsup.ActivityHeld:
		return console.Cell{Text: "held elsewhere", Style: console.Yellow}
	case s.SessionKey != "":
		return console.Cell{Text: "Chat " + shortKey(s.SessionKey), Style: console.Cyan}
	case s.Status != "notLoaded":
		return console.Cell{Text: s.Status}
	case s.Activity == codexsup.ActivityFree:
		return console.Cell{Text: "stored", Style: console.Dim}
	}
	return console.Cell{Text: "activity unknown", Style: console.Dim}
}
