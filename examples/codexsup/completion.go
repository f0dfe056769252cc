package main

import (
	"context"
	"embed"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupSetup, 90, "completion", "Print the completion script for a shell.", &completionCommand{})
	register(groupSetup, 100, completeName, "", &completeCommand{}, `cmd:"" hidden:"" passthrough:""`)
}

//go:embed completion
var completionScripts embed.FS

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c *completionCommand) Run(a *app) error {
	script, err := completionScripts.ReadFile("completion/" + c.Shell)
	a.Out.Printf("%s", script)
	return err
}

const completeName = "__complete"

// completeCommand answers the scripts: it prints what the last word could be,
// each candidate on a line with a tab and a description.
type completeCommand struct {
	Words []string `arg:"" optional:""`
}

type candidate struct{ word, about string }

func (c *completeCommand) Run(ctx context.Context, a *app, parser *kong.Context) error {
	if len(c.Words) < 2 { // the first is "--"
		return nil
	}
	before, word := c.Words[1:len(c.Words)-1], c.Words[len(c.Words)-1]
	node, args, valueDue := locate(parser.Model.Node, before)
	var found []candidate
	switch {
	case valueDue:
	case strings.HasPrefix(word, "-"):
		for _, flag := range slices.Concat(node.AllFlags(true)...) {
			found = append(found, candidate{"--" + flag.Name, flag.Help})
		}
	case len(node.Children) > 0:
		for _, child := range node.Children {
			if !child.Hidden {
				found = append(found, candidate{child.Name, child.Help})
			}
		}
	case args < len(node.Positional) || args > 0 && len(node.Positional) > 0 && node.Positional[0].IsCumulative():
		// The ids of this machine would be wrong for another Gateway or host.
		elsewhere := slices.ContainsFunc(before, func(w string) bool { return strings.HasPrefix(w, "--url") || strings.HasPrefix(w, "--host") })
		if !elsewhere {
			found = a.values(ctx, node.Positional[min(args, len(node.Positional)-1)])
		}
	}
	for _, c := range found {
		if strings.HasPrefix(c.word, word) {
			a.Out.Printf("%s\t%s\n", c.word, console.Line(c.about))
		}
	}
	return nil
}

// locate follows words to their command. It counts that command's arguments,
// and says whether a flag's value comes next.
func locate(node *kong.Node, words []string) (_ *kong.Node, args int, valueDue bool) {
	for _, word := range words {
		child := slices.IndexFunc(node.Children, func(n *kong.Node) bool { return n.Name == word })
		switch {
		case valueDue:
			valueDue = false
		case strings.HasPrefix(word, "--"):
			valueDue = slices.ContainsFunc(slices.Concat(node.AllFlags(false)...), func(f *kong.Flag) bool { return "--"+f.Name == word && !f.IsBool() })
		case child >= 0:
			node = node.Children[child]
		default:
			args++
		}
	}
	return node, args, valueDue
}

// values lists what an argument can be. A shell has no place for an error, so a failure lists nothing.
func (a *app) values(ctx context.Context, arg *kong.Positional) (found []candidate) {
	if arg.Name != "thread" && arg.Name != "chat" && arg.Name != "target" {
		for word := range strings.FieldsFuncSeq(arg.Enum, func(r rune) bool { return r == ',' }) {
			found = append(found, candidate{word: word})
		}
		return found
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	service, err := a.connect(ctx, codexsup.ScopeWrite)
	if err != nil {
		return nil
	}
	if arg.Name != "thread" {
		chats, _ := service.Chats(ctx)
		for _, chat := range chats {
			found = append(found, candidate{shortKey(chat.Key), chat.Title})
		}
	}
	if arg.Name == "chat" {
		return found
	}
	for host, err := range service.List(ctx, codexsup.Query{HostIDs: []string{codexsup.LocalHost}}) {
		if err != nil {
			return nil
		}
		for _, s := range host.Sessions {
			found = append(found, candidate{codexsup.ShortID(s.ThreadID), s.Name})
		}
	}
	return found
}
