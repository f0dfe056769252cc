package controlui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup/gateway"
	"github.com/codexsup/go-sdk/nodecmd"
)

var accessWords = map[nodecmd.Access]string{
	nodecmd.Reads:   "read and search its threads",
	nodecmd.Turns:   "run turns, and so commands, as its user",
	nodecmd.Imports: "copy threads to it, and rescue its own",
	nodecmd.Edits:   "rename and unarchive its threads",
}

// granted says what these kinds of access to a node let this Gateway do.
func granted(kinds []nodecmd.Access) string {
	var words []string
	for _, kind := range kinds {
		words = append(words, cmp.Or(accessWords[kind], "use features that this version does not know"))
	}
	slices.Sort(words)
	return strings.Join(slices.Compact(words), "; ")
}

// rights is granted for a node's commands.
func rights(commands []string) string {
	kinds := make([]nodecmd.Access, len(commands))
	for i, command := range commands {
		kinds[i] = nodecmd.AccessOf(command)
	}
	return granted(kinds)
}

// kindsOf takes a form's values, which the Gateway checks.
func kindsOf(names []string) (kinds []nodecmd.Access) {
	for _, name := range names {
		kinds = append(kinds, nodecmd.Access(name))
	}
	return kinds
}

// consentFlag is how a node offers a kind of access.
func consentFlag(kind nodecmd.Access) string {
	if kind == nodecmd.Turns {
		return "--allow-resume"
	}
	return "--allow " + string(kind)
}

func joinCommand(invitation gateway.Invitation) string {
	command := "codexsup node join " + invitation.Code
	for _, kind := range invitation.Allow {
		command += " " + consentFlag(kind)
	}
	return command
}

// Allowable is what the node offers, and the Gateway's allow list lacks.
func (n nodeCard) Allowable() []nodecmd.Access { return nodecmd.OptInsOf(n.BlockedCommands) }

// consent is a right that a node has not offered, with the flag that offers it.
type consent struct{ Right, Flag string }

// Withheld is empty for an OpenClaw host, which has no such flags.
func (n nodeCard) Withheld() (withheld []consent) {
	offered := nodecmd.OptInsOf(slices.Concat(n.Commands, n.PendingCommands, n.DeclinedCommands, n.BlockedCommands))
	for _, kind := range nodecmd.OptIns() {
		if !slices.Contains(offered, kind) && slices.Contains(n.Commands, nodecmd.ReadRows.Name) {
			withheld = append(withheld, consent{accessWords[kind], consentFlag(kind)})
		}
	}
	return withheld
}
