package node

import (
	"slices"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/nodecmd"
)

// offer returns the commands that the settings now allow, or why they allow
// none. Another transport or scope names other threads than the user's own, and
// the user's are never offered in their place.
func (n *node) offer() (commands []string, withheld string) {
	settings := n.sup.Settings()
	switch server := settings.AppServer; {
	case settings.CatalogDisabled:
		return nil, "it offers nothing, because sessionCatalog.enabled is false"
	case server.Transport != "" && server.Transport != appserver.Stdio:
		return nil, `it offers nothing, because appServer.transport is not "stdio"`
	case server.SupervisionScope() != codexsup.UserHome:
		return nil, `it offers nothing, because appServer.homeScope is not "user"`
	}
	return n.commands, ""
}

// consented returns the commands that the node's operator lets it serve.
func consented(opts Options) []string {
	access := append([]nodecmd.Access{nodecmd.Reads}, opts.Allow...)
	if opts.AllowResume {
		access = append(access, nodecmd.Turns)
	}
	return slices.DeleteFunc(nodecmd.Commands(access...), func(command string) bool { return handlers[command] == nil })
}
