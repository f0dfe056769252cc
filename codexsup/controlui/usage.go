package controlui

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
)

// usageBars is how many projects or models are named. The rest are summed up.
const usageBars = 10

// usageView is token use over the days that its address names.
type usageView struct {
	tab  *tab
	wake func()
	days string
	page *usagePage
}

type usagePage struct {
	Total                  bar
	Days, Projects, Models chart
	Failures               []string
}

// chart is bars to one scale.
type chart struct {
	Bars []bar
	Most int64
}

// bar stacks input that was not cached, cached input and output.
type bar struct {
	codexsup.UsageRow
	Label string
}

func (b bar) Fresh() int64 { return b.Input - b.Cached }
func (b bar) Sum() int64   { return b.Input + b.Output }

func (c chart) First() bar { return c.Bars[0] }
func (c chart) Last() bar  { return c.Bars[len(c.Bars)-1] }

// Share is a number's part of the longest bar, in percent.
func (c chart) Share(tokens int64) string {
	return fmt.Sprintf("%.2f", 100*float64(tokens)/float64(max(c.Most, 1)))
}

func chartOf(rows []codexsup.UsageRow, label func(key string) string) (c chart) {
	for _, row := range rows {
		c.Bars, c.Most = append(c.Bars, bar{row, cmp.Or(label(row.Key), "Unknown")}), max(c.Most, row.Input+row.Output)
	}
	return c
}

func (v *usageView) look(query url.Values) {
	if v.wake == nil {
		v.wake = v.tab.reader(v.tab.ctx, v.read)
	}
	v.days = cmp.Or(query.Get("days"), "30")
	v.wake()
}

func (v *usageView) nudge() {}

func (v *usageView) hear(codexsup.Change) {}

func (v *usageView) read() {
	t := v.tab
	t.mu.Lock()
	from := daysBack(v.days, time.Now())
	t.mu.Unlock()
	page, failures := new(usagePage), map[string]bool{}
	rows := func(by codexsup.Grouping) []codexsup.UsageRow {
		report, err := t.Service.Usage(t.ctx, codexsup.UsageQuery{By: by, Since: from})
		failures[t.explain(err)] = true
		for _, failure := range report.Errors {
			failures["A host is not counted. "+sentence(failure.Message)] = true
		}
		return report.Rows
	}
	days := rows(codexsup.ByDay)
	for _, day := range days {
		page.Total.Add(day)
	}
	page.Days = chartOf(everyDay(days, from, time.Now()), func(key string) string {
		day, _ := time.Parse(time.DateOnly, key) // everyDay made it
		return day.Format("2 Jan 2006")
	})
	page.Projects = chartOf(largest(rows(codexsup.ByProject)), folder)
	page.Models = chartOf(largest(rows(codexsup.ByModel)), func(key string) string { return key })
	delete(failures, "")
	page.Failures = slices.Sorted(maps.Keys(failures))
	t.update(func() { v.page = page })
}

// daysBack is the midnight from which there are so many days up to today's end.
func daysBack(days string, now time.Time) int64 {
	n, _ := strconv.Atoi(days)
	return time.Date(now.Year(), now.Month(), now.Day()+1-min(max(n, 1), 365), 0, 0, 0, 0, now.Location()).Unix()
}

// everyDay adds the days with no use, so that the chart's axis is time. A day
// before or after them counts too, if a host in another time zone has use on it.
func everyDay(used []codexsup.UsageRow, from int64, now time.Time) (days []codexsup.UsageRow) {
	byDay := map[string]codexsup.UsageRow{}
	for _, row := range used {
		byDay[row.Key] = row
	}
	today := now.Format(time.DateOnly)
	for day := time.Unix(from, 0).AddDate(0, 0, -1); day.Before(now.AddDate(0, 0, 2)); day = day.AddDate(0, 0, 1) {
		key := day.Format(time.DateOnly)
		if row, found := byDay[key]; found || day.Unix() >= from && key <= today {
			row.Key = key
			days = append(days, row)
		}
	}
	return days
}

func largest(rows []codexsup.UsageRow) []codexsup.UsageRow {
	if len(rows) <= usageBars+1 {
		return rows
	}
	rest := codexsup.UsageRow{Key: count(len(rows)-usageBars, "other")}
	for _, row := range rows[usageBars:] {
		rest.Add(row)
	}
	return append(rows[:usageBars], rest)
}

// tokens is a count to three figures or so, as in "12.3M".
func tokens(n int64) string {
	switch size := float64(n); {
	case n >= 999_950_000:
		return fmt.Sprintf("%.1fB", size/1e9)
	case n >= 999_950:
		return fmt.Sprintf("%.1fM", size/1e6)
	case n >= 1000:
		return fmt.Sprintf("%.1fk", size/1e3)
	}
	return fmt.Sprint(n)
}

func (v *usageView) draw(f *frame) {
	f.title = "Usage"
	f.set("usage", v.page, v.page != nil)
}
