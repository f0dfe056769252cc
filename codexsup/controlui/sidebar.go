package controlui

import (
	"cmp"
	"errors"
	"slices"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/gateway"
)

const (
	sidebarRows = 8
	// sidebarChats are in sight, and up to foldedChats older ones are folded. A search finds the rest.
	sidebarChats, foldedChats = 8, 100
)

// sidebar is what every page shows: the Chats, the newest rows and the nodes.
type sidebar struct {
	tab   *tab
	hosts *listing
	wake  func()

	// changed has the keys of the Chats to read again, and "" for all of them.
	changed      map[string]bool
	read         bool
	heads        []chatHead // the most recently used first
	chatsFailure string

	nodes        []gateway.NodeStatus
	nodesRead    bool
	nodesFailure string
}

func (s *sidebar) look() {
	if s.hosts == nil {
		s.hosts, s.wake = s.tab.newListing(codexsup.Query{Limit: sidebarRows}), s.tab.reader(s.tab.ctx, s.readChats)
	}
	s.hosts.refresh("")
	s.hearChat("")
}

func (s *sidebar) hearChat(key string) {
	if s.changed == nil {
		s.changed = map[string]bool{}
	}
	s.changed[key] = true
	s.wake()
}

func (s *sidebar) readChats() {
	t := s.tab
	t.mu.Lock()
	changed, heads := s.changed, s.heads
	s.changed = nil
	t.mu.Unlock()

	var chats []codexsup.Chat
	var failure error
	if changed[""] {
		chats, failure = t.Service.Chats(t.ctx)
	} else {
		for _, head := range heads {
			if !changed[head.Key] {
				chats = append(chats, head.Chat)
			}
		}
		for key := range changed {
			if chat, err := t.Service.Chat(t.ctx, key); err == nil {
				chat.HeldBy = nil // which the list of all Chats does not know either
				chats = append(chats, chat)
			} else if !errors.Is(err, codexsup.ErrNotFound) {
				failure = err
			}
		}
	}
	heads = headsOf(chats)
	t.update(func() { s.read, s.heads, s.chatsFailure = true, heads, t.explain(failure) })
}

// headsOf numbers the Chats that share a title, as forks do, by their age.
func headsOf(chats []codexsup.Chat) []chatHead {
	slices.SortFunc(chats, func(a, b codexsup.Chat) int {
		return cmp.Or(cmp.Compare(a.CreatedAt, b.CreatedAt), cmp.Compare(a.Key, b.Key))
	})
	heads, namesakes := make([]chatHead, len(chats)), map[string]int{}
	for i, chat := range chats {
		title := chatHead{Chat: chat}.Heading()
		heads[i] = chatHead{Chat: chat, Namesakes: namesakes[title]}
		namesakes[title]++
	}
	slices.SortStableFunc(heads, func(a, b chatHead) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	return heads
}

func (s *sidebar) namesakes(key string) int {
	if i := slices.IndexFunc(s.heads, func(head chatHead) bool { return head.Key == key }); i >= 0 {
		return s.heads[i].Namesakes
	}
	return 0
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

func (s *sidebar) opening(hostID, threadID string) string {
	for _, session := range s.hosts.hosts[hostID].Sessions {
		if session.ThreadID == threadID {
			return session.Opening
		}
	}
	return ""
}

// chatLinks are Chats, of which the one with the key Current is open.
type chatLinks struct {
	Chats   []chatHead
	Current string
}

func (s *sidebar) draw(f *frame) {
	t, pairings := s.tab, 0
	for _, node := range s.nodes {
		if node.PendingRequestID != "" {
			pairings++
		}
	}
	f.set("pages", struct {
		Current         string
		HasNodes        bool
		Pairings, Needs int
	}{t.name, t.Pairing != nil, pairings, len(t.workIn(codexsup.WorkWaiting))}, s.read)

	recent, older, key := min(len(s.heads), sidebarChats), min(len(s.heads), sidebarChats+foldedChats), t.query.Get("key")
	f.set("chats", struct {
		Recent, Older chatLinks
		Beyond        int
		Read          bool
		Failure       string
	}{chatLinks{s.heads[:recent], key}, chatLinks{s.heads[recent:older], key}, len(s.heads) - older, s.read, s.chatsFailure}, s.read)

	list, read := s.hosts.snapshot()
	for i, host := range list.Hosts {
		if host.NextCursor != "" {
			list.Hosts[i].NextCursor = "more" // each list has a new one, which would have the region rendered again
		}
	}
	f.set("recent", struct {
		hostList
		Current string
	}{list, t.query.Get("id")}, read)
}
