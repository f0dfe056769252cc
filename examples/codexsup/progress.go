package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

// tally is the latest of each report that a turn gives as it goes.
type tally struct {
	diff   string
	usage  *appserver.TokenUsage
	limits *appserver.RateLimits
}

func (t *tally) note(event codexsup.Event) {
	switch event.Type {
	case codexsup.EventDiff:
		t.diff = event.Text
	case codexsup.EventUsage:
		t.usage = event.Usage
	case codexsup.EventLimits:
		t.limits = event.Limits
	}
}

// show sums the turn up for a terminal. A limit that is near is told to a log too.
func (t *tally) show(out *console.Stream) {
	if line := joinWords(" · ", diffText(t.diff), usageText(t.usage)); line != "" && out.Width > 0 {
		out.Paint(console.Dim, "%s\n", line)
	}
	if t.limits == nil {
		return
	}
	const near = 75
	for _, window := range []*appserver.RateWindow{t.limits.Primary, t.limits.Secondary} {
		if window != nil && window.UsedPercent >= near {
			out.Paint(console.Yellow, "%s\n", limitText(*window))
		}
	}
}

func diffText(diff string) string {
	var files, added, removed int
	inHunk := false
	for line := range strings.Lines(diff) {
		switch {
		case strings.HasPrefix(line, "diff --git "):
			files, inHunk = files+1, false
		case strings.HasPrefix(line, "@@"):
			inHunk = true
		case inHunk && line[0] == '+':
			added++
		case inHunk && line[0] == '-':
			removed++
		}
	}
	if files == 0 {
		return ""
	}
	return fmt.Sprintf("%s changed, +%d -%d", count(files, "file"), added, removed)
}

func usageText(usage *appserver.TokenUsage) string {
	if usage == nil || usage.Total.Total == 0 {
		return ""
	}
	text := roughly(usage.Total.Total) + " tokens so far"
	if usage.ContextWindow > 0 {
		text += fmt.Sprintf(" · %d%% of the context left", max(0, 100-100*usage.Last.Total/usage.ContextWindow))
	}
	return text
}

func roughly(n int64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%.1fK", float64(n)/1e3)
	}
	return fmt.Sprint(n)
}

func limitText(window appserver.RateWindow) string {
	span := "usage"
	switch length := time.Duration(window.Minutes) * time.Minute; {
	case length >= day:
		span = fmt.Sprintf("%d-day", length.Round(day)/day)
	case length >= time.Hour:
		span = fmt.Sprintf("%d-hour", length.Round(time.Hour)/time.Hour)
	}
	text := fmt.Sprintf("%.0f%% of your %s limit is used", window.UsedPercent, span)
	if window.ResetsAt > 0 {
		text += "; it resets " + time.Unix(window.ResetsAt, 0).Format("Mon 15:04")
	}
	return text + "."
}

var stepLooks = map[string]console.Cell{
	"completed": {Text: "✔", Style: console.Dim}, "inProgress": {Text: "▸", Style: console.Cyan},
}

func (v entryView) plan(plan appserver.Plan) {
	v.out.Paint(console.Yellow, "• ")
	v.out.Printf("%s\n", console.Line(joinWords(": ", "Plan", plan.Explanation)))
	for _, step := range plan.Steps {
		look, begun := stepLooks[step.Status]
		if !begun {
			look.Text = "□"
		}
		v.out.Paint(look.Style, "  %s %s\n", look.Text, v.out.Wrap(step.Step, 4))
	}
}
