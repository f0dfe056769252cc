package main

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

// unnamed stands for the id that --last or a person's choice will give. No
// command line can hold it, so a script's empty variable is never taken for it.
const unnamed = "\x00"

// fillTarget puts [unnamed] where a command's Chat or thread was rightly left
// out, so that the arguments after it keep their places.
func fillTarget(root *kong.Node, args []string, canAsk bool) []string {
	for i := range options(args) {
		node, _, _ := locate(root, args[:i+1])
		if !slices.ContainsFunc(node.Flags, func(f *kong.Flag) bool { return f.Name == "last" }) {
			continue
		}
		_, given, _ := locate(root, args)
		if slices.Contains(options(args), "--last") || canAsk && given == 0 {
			return slices.Insert(slices.Clone(args), i+1, unnamed)
		}
	}
	return args
}

// choice is a Chat, or a thread that has none.
type choice struct {
	// key is empty for a thread.
	key     string
	ref     codexsup.Ref
	title   console.Cell
	folder  string
	touched time.Time
}

func (c choice) name() string {
	if c.key != "" {
		return "Chat " + shortKey(c.key)
	}
	return "thread " + codexsup.ShortID(c.ref.ThreadID)
}

const pickRows = 15

var pickColumns = []console.Column{
	{Title: "#"}, {Title: "TITLE", Least: 24}, {Title: "USED"}, {Title: "ID"}, {Title: "FOLDER", Least: 14, KeepEnd: true, Optional: true},
}

// pick gives the target that was left out. --last is never narrowed to what
// runs, or `stop --last` could reach past an idle Chat to somebody else's turn.
func (t *oneTarget) pick(ctx context.Context, a *app, service codexsup.Service) (choice, error) {
	if t.runningOnly && !t.Last {
		none := codexsup.ErrNotFound.Errorf("no turn is running; `%s` shows those that have lately ended", a.next("status"))
		return a.choose(ctx, false, none, func(search string) ([]choice, error) { return underWay(ctx, service, &t.Place, search) })
	}
	none := codexsup.ErrNotFound.Errorf("there are no threads or Chats yet")
	return a.choose(ctx, t.Last, none, func(search string) ([]choice, error) { return a.recent(ctx, service, &t.Place, search, t.Last) })
}

// choose takes the first choice if last is set, and otherwise asks. With no choices at all, it returns none.
func (a *app) choose(ctx context.Context, last bool, none error, list func(search string) ([]choice, error)) (choice, error) {
	for search := ""; ; {
		a.deadline.start()
		choices, err := list(search)
		choices = choices[:min(len(choices), pickRows)]
		switch {
		case err != nil:
			return choice{}, err
		case len(choices) == 0 && search == "":
			return choice{}, none
		case last:
			a.hint("The latest is %s: %s", choices[0].name(), a.Err.Fit(choices[0].title.Text, len("The latest is thread 01234567: ")))
			return choices[0], nil
		}
		a.deadline.stop()
		a.showChoices(choices)
		text, err := a.Keyboard.Read(ctx, "A number, or words of a title: ")
		search = strings.TrimSpace(text)
		if err != nil || search == "" {
			return choice{}, usage("nothing was chosen")
		}
		if n, _ := strconv.Atoi(search); 1 <= n && n <= len(choices) {
			a.deadline.start()
			return choices[n-1], nil
		}
	}
}

func (a *app) showChoices(choices []choice) {
	if len(choices) == 0 {
		a.hint("No title has those words.")
		return
	}
	rows := make([][]console.Cell, len(choices))
	for i, c := range choices {
		rows[i] = []console.Cell{
			{Text: strconv.Itoa(i + 1), Style: console.Cyan}, c.title, {Text: ago(c.touched)},
			{Text: c.name(), Style: console.Dim}, {Text: fromHome(c.folder), Style: console.Dim},
		}
	}
	a.Err.Table(pickColumns, rows)
}

func hasText(title, search string) bool {
	return strings.Contains(strings.ToLower(title), strings.ToLower(search))
}

// underWay returns the running turns whose title has the search text, those that wait first.
func underWay(ctx context.Context, service codexsup.Service, at *place, search string) (choices []choice, err error) {
	overview, err := service.Status(ctx, codexsup.StatusQuery{Agent: at.Agent, HostIDs: at.hostIDs()})
	for _, work := range overview.Items {
		if (work.State == codexsup.WorkWaiting || work.State == codexsup.WorkWorking) && hasText(work.Name, search) {
			c := choice{ref: codexsup.Ref{HostID: work.HostID, ThreadID: work.ThreadID}, folder: work.Cwd, touched: time.Unix(work.Since, 0)}
			c.title = console.Cell{Text: work.Doing + " · " + title(codexsup.Session{Name: work.Name}).Text, Style: workStyles[work.State]}
			if !work.Joinable {
				c.key = work.SessionKey
			}
			choices = append(choices, c)
		}
	}
	return choices, err
}

// recent returns the Chats whose title has the search text, the latest first. Given a place, its threads count too.
func (a *app) recent(ctx context.Context, service codexsup.Service, threadsOf *place, search string, last bool) ([]choice, error) {
	chats, err := service.Chats(ctx)
	if err != nil {
		return nil, err
	}
	var choices []choice
	shown := chats
	if last { // an opening takes a read, and only one will be shown
		shown = chats[:min(len(chats), 1)]
	}
	openings := a.openings(ctx, service, shown)
	for _, chat := range chats {
		if (threadsOf == nil || threadsOf.holds(chat)) && hasText(cmp.Or(chat.Title, openings[chat.Key]), search) {
			choices = append(choices, choice{
				key: chat.Key, ref: threadOf(chat), title: title(codexsup.Session{Name: chat.Title, Opening: openings[chat.Key]}),
				folder: chat.Cwd, touched: time.UnixMilli(chat.UpdatedAt),
			})
		}
	}
	if threadsOf != nil {
		q := codexsup.Query{Agent: threadsOf.Agent, HostIDs: []string{cmp.Or(threadsOf.Host, codexsup.LocalHost)}, Search: search, Limit: pickRows, Openings: true}
		for host, err := range service.List(ctx, q) {
			if err = cmp.Or(err, host.Err()); err != nil {
				return nil, err
			}
			for _, s := range host.Sessions {
				if own, _ := chatsOfThread(threadsOf.ref(s.ThreadID), chats); own == nil {
					choices = append(choices, choice{ref: threadsOf.ref(s.ThreadID), title: title(s), folder: s.Cwd, touched: lastUsed(s)})
				}
			}
		}
	}
	slices.SortStableFunc(choices, func(x, y choice) int { return y.touched.Compare(x.touched) })
	return choices, nil
}
