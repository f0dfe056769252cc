package codexsup

import "github.com/codexsup/go-sdk/codexsup/internal/adapter"

func init() {
	adapter.Of = func(supervisor any) adapter.Parts {
		s := supervisor.(*Supervisor)
		return adapter.Parts{
			Store: s.store, Homes: s.homes, Nodes: s.nodes, Targets: s.targets(), Driver: s.driver(), Chats: s.chats(), Browser: s.browser(),
		}
	}
}
