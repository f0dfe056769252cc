package node

import (
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/nodecmd"
)

// home is the one Codex home that the node offers, as the settings now have it.
func (n *node) home() (*homes.Home, error) {
	agent, err := n.parts.Homes.Current().Agent("")
	if err != nil {
		return nil, err
	}
	return agent.Hosts[0].Home, nil
}

// checkHome keeps a Chat off a copy of its thread in another home.
func (n *node) checkHome(pinned string) error {
	home, err := n.home()
	if err == nil && pinned != "" && pinned != home.HomeID {
		return codexsup.ErrIneligible.Errorf(nodecmd.OtherHome)
	}
	return err
}
