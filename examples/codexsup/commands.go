package main

import (
	"cmp"
	"slices"

	"github.com/alecthomas/kong"
)

// group is a heading in the help.
type group int

const (
	groupStart group = iota
	groupLive
	groupThreads
	groupChats
	groupMoving
	groupServing
	groupSetup
)

var groupTitles = [...]string{
	groupStart: "Start", groupLive: "Live work", groupThreads: "Threads", groupChats: "Chats",
	groupMoving: "Moving and mending", groupServing: "Serving", groupSetup: "Set-up",
}

type command struct {
	group      group
	rank       int
	name, help string
	grammar    any
	tags       []string
}

var commands []command

// register adds a command, with its help and completion. Each file calls it
// from init. The help lists a group's commands by rank. grammar points to a
// struct with kong's tags and a Run method, and tags are kong's for the command.
func register(in group, rank int, name, help string, grammar any, tags ...string) {
	commands = append(commands, command{in, rank, name, help, grammar, tags})
}

// commandOptions gives kong the commands that args could need. Reading a
// grammar takes time, so a line that begins with a command gets that one alone.
func commandOptions(args []string) []kong.Option {
	needed := slices.SortedFunc(slices.Values(commands), func(x, y command) int {
		return cmp.Or(cmp.Compare(x.group, y.group), cmp.Compare(x.rank, y.rank))
	})
	if i := slices.IndexFunc(needed, func(c command) bool { return c.name == args[0] }); i >= 0 && args[0] != completeName {
		needed = needed[i : i+1]
	}
	opts := make([]kong.Option, len(needed))
	for i, c := range needed {
		opts[i] = kong.DynamicCommand(c.name, c.help, groupTitles[c.group], c.grammar, c.tags...)
	}
	return opts
}

func init() {
	register(groupServing, 30, "nodes", "Manage the machines that are paired with this Gateway.", &nodesCommand{})
	register(groupServing, 40, "node", "Be a node of another machine's Gateway.", &nodeCommand{})
	register(groupServing, 50, "mcp", "Serve the agent tools over MCP, on standard input and output.", &mcpCommand{})
}
