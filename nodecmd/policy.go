package nodecmd

import "slices"

// OpenClaw's commands.
const (
	// ThreadsList takes [ListParams] and gives a [ThreadPage].
	ThreadsList = "codex.appServer.threads.list.v1"
	// TurnsList takes [PageParams] and gives a [TurnPage].
	TurnsList = "codex.appServer.thread.turns.list.v1"
	// TranscriptRead takes [PageParams] and gives an [ItemPage].
	TranscriptRead = "codex.sessionCatalog.transcript.read.v1"
	// SessionsList takes [SessionsParams] and gives [Sessions].
	SessionsList = "codex.cli.sessions.list"
	// Resume takes [ResumeParams] and gives [Resumed]. It is dangerous.
	Resume = "codex.cli.session.resume"
)

// The commands that only a codexsup node has.
const (
	// Watch takes [WatchParams], and streams a [Change] a line until it is cancelled.
	Watch = "codexsup.catalog.watch.v1"
	// StreamTurn takes [TurnParams] and any number of [TurnInput], streams the
	// turn's events a line each, and gives a [TurnEnd]. It is dangerous.
	StreamTurn = "codexsup.turn.stream.v1"
)

// The capabilities that a node declares beside its commands.
const (
	CapThreads  = "codex-app-server-threads"
	CapSessions = "codex-cli-sessions"
	// CapSource says that the node names its home, and takes that name back.
	CapSource = "codex-cli-session-source"
)

// Dangerous reports whether a command does more than read, and so needs an explicit allow.
func Dangerous(command string) bool { return AccessOf(command) != Reads }

// Policy is a Gateway's rule on node commands, by their exact names. The zero
// value allows the commands that only read.
type Policy struct{ Allow, Deny []string }

// Allowed reports whether the policy lets a command run. Deny wins.
func (p Policy) Allowed(command string) bool {
	return !slices.Contains(p.Deny, command) && (!Dangerous(command) || slices.Contains(p.Allow, command))
}

// Invocable returns, sorted, the commands that a node declared, an operator
// approved and the policy allows.
func (p Policy) Invocable(declared, approved []string) []string {
	commands := []string{}
	for _, command := range declared {
		if slices.Contains(approved, command) && p.Allowed(command) {
			commands = append(commands, command)
		}
	}
	slices.Sort(commands)
	return slices.Compact(commands)
}

// ToContinue returns the commands that a node must have, all of them invocable,
// for its threads to be continued.
func ToContinue() []string { return []string{ThreadsList, TurnsList, Resume} }
