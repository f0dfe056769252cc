package nodecmd

import (
	"maps"
	"slices"
)

// Access is what a command may do to its node. Any but [Reads] needs the
// consent of both sides: the node's opt-in, and the Gateway's explicit allow.
type Access string

// The kinds of access that a node has always had.
const (
	// Reads changes nothing.
	Reads Access = "reads"
	// Turns runs, answers or stops a turn.
	Turns Access = "turns"
)

// commands is the one table of what a node can be asked.
var commands = map[string]Access{
	ThreadsList: Reads, TurnsList: Reads, TranscriptRead: Reads, SessionsList: Reads, Watch: Reads,
	Resume: Turns, StreamTurn: Turns,
}

// AccessOf is empty for a command that is not known.
func AccessOf(command string) Access { return commands[command] }

// Commands returns, sorted, the commands that have one of these kinds of access.
func Commands(access ...Access) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(commands)), func(name string) bool { return !slices.Contains(access, commands[name]) })
}

// OptIns returns, sorted, the kinds of access that a node must allow.
func OptIns() []Access { return OptInsOf(slices.Collect(maps.Keys(commands))) }

// OptInsOf returns, sorted, those that these commands need.
func OptInsOf(names []string) (kinds []Access) {
	for _, name := range names {
		if access := commands[name]; access != Reads && access != "" {
			kinds = append(kinds, access)
		}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// Method is a command between a codexsup Gateway and a codexsup node, with the
// types of its parameters and its reply. Each is declared, approved and allowed
// by itself.
//
// A node refuses parameters that it does not know, and a Gateway ignores such
// members of a reply. A type with the method `Check() error` is checked, and may
// be normalized, on both sides.
type Method[Params, Reply any] struct {
	Name   string
	Access Access
}

// Stream is a [Method] that takes any number of Input and gives any number of
// Item before its reply. They pass through a [Pipe].
type Stream[Params, Input, Item, Reply any] struct {
	Name   string
	Access Access
}

// None is the parameters, input, item or reply of a method that has none.
type None struct{}

// Define adds a method to the table. It is for a package's variables alone.
func Define[Params, Reply any](name string, access Access) Method[Params, Reply] {
	if commands[name] != "" {
		panic("nodecmd: two commands are named " + name)
	}
	commands[name] = access
	return Method[Params, Reply]{name, access}
}

// DefineStream is [Define] for a [Stream].
func DefineStream[Params, Input, Item, Reply any](name string, access Access) Stream[Params, Input, Item, Reply] {
	return Stream[Params, Input, Item, Reply](Define[Params, Reply](name, access))
}
