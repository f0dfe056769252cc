package main

import (
	"context"
	"iter"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupThreads, 20, "search", "Find where something was said, on every host.", &searchCommand{})
}

type searchCommand struct {
	Words  []string           `arg:"" name:"word" help:"Words that one message has, in any order and form. Quote a phrase. Put -- before a word that begins with a dash."`
	Cwd    string             `placeholder:"DIR" help:"Keep the threads in this folder or below it."`
	Since  since              `placeholder:"WHEN" help:"Keep what was said since a date, or within an age such as 12h, 7d or 2w."`
	In     []codexsup.HitKind `placeholder:"KIND" help:"Search only these: title, user, assistant, command, file."`
	Exec   bool               `help:"Search the threads of codex exec too."`
	Place  place              `embed:""`
	Limit  *int               `placeholder:"N" help:"Hits from each host, 1 to 100 (default: 20, or 10 on a terminal)."`
	Cursor string             `placeholder:"CURSOR" help:"Go on from an earlier page of that --host."`
}

type searchResult struct {
	Hosts []codexsup.HostHits `json:"hosts"`
}

// hitsOnScreen is as many as leave the best one in sight.
const hitsOnScreen = 10

func (c *searchCommand) Run(ctx context.Context, a *app) error {
	q, err := c.query(a)
	if err != nil {
		return err
	}
	defer collectEarly()()
	a.deadline.allow(listTimeout)
	service, err := c.Place.connect(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	if c.Cursor != "" && c.Place.Host == "" {
		c.Place.Host = codexsup.LocalHost
	}
	if c.Place.Host != "" {
		q.HostIDs, q.Cursors = []string{c.Place.Host}, map[string]string{c.Place.Host: c.Cursor}
	}

	// A person does not wait for a host that is asleep.
	view := hitView{app: a, command: c, asTheyAnswer: a.brief() && !a.JSON}
	hosts, err := view.gather(service.Search(ctx, q))
	// Some quote their words only out of habit.
	if apart := strings.Join(c.Words, " "); err == nil && apart != q.Text && !anyHits(hosts) {
		q.Text = apart
		if hosts, err = view.gather(service.Search(ctx, q)); anyHits(hosts) {
			a.hint("Nothing has that phrase, so these have its words apart.")
		}
	}
	if err != nil {
		return err
	}
	return a.print(searchResult{hosts}, func() { view.finish(hosts) })
}

// collectEarly lowers the peak of a first index, most of whose memory is soon garbage.
func collectEarly() (restore func()) {
	was := debug.SetGCPercent(50)
	return func() { debug.SetGCPercent(was) }
}

func anyHits(hosts []codexsup.HostHits) bool {
	return slices.ContainsFunc(hosts, func(h codexsup.HostHits) bool { return len(h.Hits) > 0 })
}

func (c *searchCommand) query(a *app) (q codexsup.SearchQuery, err error) {
	q = codexsup.SearchQuery{Agent: c.Place.Agent, In: c.In, Exec: c.Exec, Progress: true}
	words := slices.Clone(c.Words)
	for i, word := range words {
		// The shell has taken the quotes off a phrase.
		if strings.ContainsFunc(strings.TrimSpace(word), unicode.IsSpace) && !strings.ContainsAny(word, `"“`) {
			words[i] = `"` + word + `"`
		}
	}
	q.Text = strings.Join(words, " ")
	switch {
	case c.Limit == nil && a.brief() && !a.JSON:
		q.Limit = hitsOnScreen
	case c.Limit == nil:
	case *c.Limit < 1 || *c.Limit > codexsup.MaxPageHits:
		return q, usage("--limit is 1 to %d; --cursor leads to more", codexsup.MaxPageHits)
	default:
		q.Limit = *c.Limit
	}
	if q.Since, err = c.Since.seconds(time.Now()); err != nil {
		return q, err
	}
	q.Cwd, err = a.absolute(c.Cwd)
	return q, err
}

// showIndexing gives a log a line only when the work has taken a while.
func (a *app) showIndexing() func(codexsup.HostHits) {
	const (
		text     = "Indexing %s: %d%% of %d MB. Later searches read only what is new."
		logEvery = 5 * time.Second
	)
	logged := time.Now()
	return func(host codexsup.HostHits) {
		a.deadline.progress()
		args := []any{console.Line(host.Label), 100 * host.Indexing.Done / max(host.Indexing.Total, 1), host.Indexing.Total / 1e6}
		if host.Indexing.Total > 0 && !a.Status(text, args...) && time.Since(logged) > logEvery {
			a.hint(text, args...)
			logged = time.Now()
		}
	}
}

// hitView prints hits for a person.
type hitView struct {
	*app
	command      *searchCommand
	asTheyAnswer bool
	// open is the command that shows the first hit that was printed.
	open []string
}

// gather returns each host's page, local hosts first. It fails only if no host answers.
func (v *hitView) gather(pages iter.Seq2[codexsup.HostHits, error]) (hosts []codexsup.HostHits, _ error) {
	defer v.ClearStatus()
	showProgress := v.showIndexing()
	for host, err := range pages {
		switch {
		case err != nil:
			return nil, err
		case host.Indexing != nil:
			showProgress(host)
			continue
		case v.asTheyAnswer:
			v.show(host)
			v.Status("Searching…")
		}
		hosts = append(hosts, host)
	}
	slices.SortFunc(hosts, codexsup.CompareHostHits)
	switch {
	case len(hosts) == 0:
		return nil, codexsup.ErrNotFound.Errorf("no host matches %q; `codexsup sessions` shows the hosts", v.command.Place.Host)
	case !slices.ContainsFunc(hosts, func(h codexsup.HostHits) bool { return h.Error == nil }):
		return nil, hosts[0].Error.Err()
	}
	return hosts, nil
}

func (v *hitView) heading(host codexsup.HostHits) {
	if v.open != nil {
		v.Out.Printf("\n")
	}
	v.Out.Paint(console.Bold, "%s", console.Line(host.Label))
	v.Out.Paint(console.Dim, " · %s\n", console.Line(v.hostID(host.HostID)))
}

func (v *hitView) show(host codexsup.HostHits) {
	if len(host.Hits) == 0 {
		return
	}
	v.heading(host)
	for _, hit := range host.Hits {
		v.hit(hit)
	}
	if first := host.Hits[0]; v.open == nil {
		v.open = withFlags([]string{"transcript", v.threadID(first.ThreadID)}, "--turn", v.turnID(first.TurnID), "--agent", v.command.Place.Agent)
		if host.HostID != codexsup.LocalHost {
			v.open = append(v.open, "--host", host.HostID)
		}
	}
	if host.NextCursor != "" {
		v.hint("\nMore: %s", v.command.nextPage(v.app, host))
	}
}

var speakers = map[codexsup.HitKind]string{
	codexsup.HitTitle: "Title:", codexsup.HitUser: "You:", codexsup.HitAssistant: "Codex:", codexsup.HitCommand: "$", codexsup.HitFile: "Changed:",
}

func (v *hitView) hit(hit codexsup.Hit) {
	id, name := console.Line(v.threadID(hit.ThreadID)), title(codexsup.Session{Name: hit.Name, Opening: hit.Opening})
	v.Out.Paint(console.Cyan, "\n%s  ", id)
	v.Out.Paint(name.Style, "%s\n", v.Out.Fit(name.Text, len(id)+2))

	facts := []string{"turn " + v.turnID(hit.TurnID), v.moment(time.Unix(hit.At, 0))}
	if hit.SessionKey != "" {
		facts = append(facts, "Chat "+v.chatKey(hit.SessionKey))
	}
	v.Out.Paint(console.Dim, "  %s\n", v.Out.Fit(strings.Join(append(facts, v.folder(hit.Cwd)), " · "), 2))
	pieces := hit.Pieces()
	pieces[0] = speakers[hit.Kind] + " " + pieces[0]
	v.Out.Marked(pieces, 2)
}

// finish shows what is left, tells of the hosts that failed, and says what to do next.
func (v *hitView) finish(hosts []codexsup.HostHits) {
	for _, host := range hosts {
		if !v.asTheyAnswer {
			v.show(host)
		}
		if host.Error != nil {
			v.warn("%s was not searched: %s", console.Line(host.Label), console.Line(host.Error.Message))
		}
	}
	switch {
	case v.open != nil:
		v.hint("\nRead a hit: %s", v.next(v.open...))
	case strings.Contains(strings.Join(v.command.Words, " "), " "):
		v.hint("No one message has all of these words. Try fewer.")
	default:
		v.hint("Nothing was found.")
	}
}

func (c *searchCommand) nextPage(a *app, host codexsup.HostHits) string {
	args := withFlags([]string{"search"}, "--cwd", c.Cwd, "--since", string(c.Since), "--agent", c.Place.Agent)
	for _, kind := range c.In {
		args = append(args, "--in", string(kind))
	}
	if c.Exec {
		args = append(args, "--exec")
	}
	if c.Limit != nil {
		args = append(args, "--limit", strconv.Itoa(*c.Limit))
	}
	words := c.Words
	if slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") }) {
		words = slices.Concat([]string{"--"}, words)
	}
	return a.next(withFlags(args, "--host", host.HostID, "--cursor", host.NextCursor)...) + strings.TrimPrefix(commandText(words...), "codexsup")
}
