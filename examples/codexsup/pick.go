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
	chat    *codexsup.Chat
	ref     codexsup.Ref
	title   console.Cell
	folder  string
	touched time.Time
}

func (c choice) name() string {
	if c.chat != nil {
		return "Chat " + shortKey(c.chat.Key)
	}
	return "thread " + codexsup.ShortID(c.ref.ThreadID)
}

const pickRows = 15

var pickColumns = []console.Column{
	{Title: "#"}, {Title: "TITLE", Least: 24}, {Title: "USED"}, {Title: "ID"}, {Title: "FOLDER", Least: 14, KeepEnd: true, Optional: true},
}

// choose takes the latest Chat or asks for one. Given a place, its threads count too.
func (a *app) choose(ctx context.Context, service codexsup.Service, threadsOf *place, last bool) (choice, error) {
	for search := ""; ; {
		a.deadline.start()
		choices, err := recent(ctx, service, threadsOf, search)
		switch {
		case err != nil:
			return choice{}, err
		case len(choices) == 0 && search == "" && threadsOf == nil:
			return choice{}, codexsup.ErrNotFound.Errorf("there are no Chats yet; make one with `%s`", a.next("continue"))
		case len(choices) == 0 && search == "":
			return choice{}, codexsup.ErrNotFound.Errorf("there are no threads or Chats yet")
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

// recent returns the latest choices whose title has the search text.
func recent(ctx context.Context, service codexsup.Service, threadsOf *place, search string) ([]choice, error) {
	chats, err := service.Chats(ctx)
	if err != nil {
		return nil, err
	}
	var choices []choice
	for i, chat := range chats {
		if (threadsOf == nil || threadsOf.holds(chat)) && strings.Contains(strings.ToLower(chat.Title), strings.ToLower(search)) {
			choices = append(choices, choice{
				chat: &chats[i], ref: threadOf(chat), title: title(codexsup.Session{Name: chat.Title}), folder: chat.Cwd, touched: time.UnixMilli(chat.UpdatedAt),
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
	return choices[:min(len(choices), pickRows)], nil
}
