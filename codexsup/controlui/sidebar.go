package controlui

import (
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
)

const (
	sidebarRows = 8
	// sidebarChats are in sight, and the older ones are folded.
	sidebarChats = 8
)

// sidebar is what every page shows: the Chats, the newest rows and the nodes.
type sidebar struct {
	tab   *tab
	hosts *listing
	wake  func()

	read         bool
	chats        []codexsup.Chat
	chatsFailure string
	nodes        []gateway.NodeStatus
	nodesRead    bool
	nodesFailure string
}

func (s *sidebar) look() {
	if s.hosts == nil {
		s.hosts, s.wake = s.tab.newListing(codexsup.Query{Limit: sidebarRows}), s.tab.reader(s.tab.ctx, s.readStore)
	}
	s.hosts.refresh("")
	s.poll()
}

func (s *sidebar) poll() {
	if s.wake != nil {
		s.wake()
	}
}

func (s *sidebar) readStore() {
	t := s.tab
	chats, chatsErr := t.Service.Chats(t.ctx)
	t.update(func() {
		s.read, s.chats, s.chatsFailure = true, chats, t.explain(chatsErr)
		if open, ok := t.view.(*chatView); ok {
			open.compare(chats)
		}
	})
}

func (s *sidebar) watchNodes() {
	t := s.tab
	for nodes, err := range t.Pairing.WatchNodes(t.ctx) {
		t.update(func() { s.nodes, s.nodesRead, s.nodesFailure = nodes, true, t.explain(err) })
	}
}

func (s *sidebar) hostLabel(hostID string) string {
	if s.hosts == nil {
		return ""
	}
	return s.hosts.hosts[hostID].Label
}

// chatLinks are Chats, of which the one with the key Current is open.
type chatLinks struct {
	Chats   []chatHead
	Current string
}

func (s *sidebar) draw(f *frame) {
	t, waiting := s.tab, 0
	for _, node := range s.nodes {
		if node.PendingRequestID != "" {
			waiting++
		}
	}
	f.set("pages", struct {
		Current        string
		HasNodes       bool
		Waiting, Needs int
	}{t.name, t.Pairing != nil, waiting, len(t.overview.in(codexsup.WorkWaiting))}, s.read)

	chats := make([]chatHead, len(s.chats))
	for i, chat := range s.chats {
		chats[i] = chatHead{Chat: chat}
	}
	recent, key := min(len(s.chats), sidebarChats), t.query.Get("key")
	f.set("chats", struct {
		Recent, Older chatLinks
		Read          bool
		Failure       string
	}{chatLinks{chats[:recent], key}, chatLinks{chats[recent:], key}, s.read, s.chatsFailure}, s.read)

	list, read := s.hosts.snapshot()
	f.set("recent", struct {
		hostList
		Current string
	}{list, t.query.Get("id")}, read)
}
