package check

import (
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/model"
)

// scene is a starting point and the operations that may race from it.
type scene struct {
	name string
	// setup is the transcript that leads to the starting point.
	setup string
	// menu is requests with commas between. A case may take one several times,
	// which for a Send is a repeat of its idempotency key.
	menu string
}

const (
	continued = "do a p1 continue chat source\n"
	bound     = continued + "do a p1 send chat m2\n"
	released  = bound + "do a p1 release chat\n"
	ordinary  = "do a p1 create plain\n"

	turnMenu = "send chat m3, send chat m4, compact chat, sync chat, release chat, ask chat m9, fork chat m2 fork1"
)

var scenes = []scene{
	{"source", "", "continue chat source, send chat m2, abandon chat, archive source, relay source"},
	{"compacting", "", "relay source compacts, relay source, archive source"},
	{"pending", continued, "send chat m2, send chat m3, continue chat source, abandon chat, ask chat m9, fork chat m1 fork1, archive source, archive newest"},
	{"interrupted", continued + ordinary + "begin a p1 send chat m2\nrun a to inject-mirror\nstep a\ncrash p1\n",
		"send chat m2, abandon chat, archive newest, rebind plain newest"},
	{"warm", bound, turnMenu},
	{"cold", released, turnMenu},
	{"unsettled", bound + "begin a p1 send chat m3\nrun a to start-turn\nstep a\ncrash p1\n",
		"send chat m3, send chat m4, compact chat, sync chat, release chat, fork chat m3 fork1"},
	{"running", bound + "begin c p1 send chat m3\nrun c to start-turn\nstep c\n",
		"send chat m4 steer, send chat m5 queue, send chat m6 steer not-admin, send chat m3 queue, stop chat, sync chat, close chat, steer newest, interrupt newest"},
	{"queueing", bound, "send chat m3, send chat m4 steer, send chat m5 queue, compact chat"},
	{"goal", bound + "own-turn t1\n", "attend chat, send chat m3, send chat m4 steer, stop chat, sync chat, release chat, close chat, free newest"},
	{"closing", bound, "close chat, send chat m3, fork chat m2 fork1, continue chat source, archive newest, exec newest"},
	{"erasing", ordinary + "do a p1 send plain m7\ndo a p1 delete plain\n" + ordinary, "erase newest, rebind plain newest, relay newest"},
	{"duplicated", ordinary + "do a p1 duplicate source\n", "discard newest, rebind plain newest, continue chat newest, exec newest"},
	{"tools", ordinary, "duplicate source, discard newest, rebind plain newest, rename source, archive source, unarchive source, exec source"},
	{"forking", released,
		"fork chat m2 fork1, fork chat m1 fork2, send fork1 m5, abandon fork1, archive source"},
	{"fresh-fork", released + ordinary, "fork chat m2 fork1, archive newest, rebind plain newest, relay newest, continue fork2 newest"},
	{"forked", released + "do a p1 fork chat m2 fork1\n",
		"send fork1 m5, send fork1 m6, compact fork1, sync fork1, ask fork1 m9, fork fork1 m5 fork2"},
	{"locked", bound,
		"send chat m3, send chat m3 switched-off, delete chat, reset chat, rebind chat source, remodel chat, abandon chat, archive newest"},
	{"unlocked", ordinary + "do a p1 send plain m7\n",
		"send plain m10, delete plain, reset plain, rebind plain newest, remodel plain, fork plain m7 fork1, archive newest"},
	{"unlocked-fork", ordinary + "do a p1 send plain m7\n", "fork plain m7 fork1, send fork1 m5, delete fork1, abandon fork1"},
	{"family", ordinary,
		"rebind plain source, rebind plain spawned, send plain m7, delete plain, archive source, archive source dry-run, relay source"},
	{"orphaned", ordinary + "do a p1 rebind plain source\ndo a p1 send plain m7\ndo a p2 reset plain\n",
		"free source, rebind plain source, send plain m10, relay source"},
	{"full", "do a p1 continue chat source full\n", "send chat m2, send chat m3, ask chat m9, remodel chat, close chat, archive source, archive newest"},
	{"full-fork", "do a p1 continue chat source full\ndo a p1 send chat m2\n", "fork chat m1 fork1, send fork1 m5, remodel chat"},
	{"taking", ordinary, "continue chat source in-place, continue chat source in-place not-admin, rebind plain source, archive source, relay source"},
	{"in-place", "do a p1 continue chat source in-place\n", "send chat m2, send chat m3 not-admin, fork chat m1 fork1, close chat, archive source, relay source"},
	{"node", "", "continue adopted remote, continue adopted remote not-admin, send adopted m11, archive remote"},
	{"adopted", "do a p1 continue adopted remote\n",
		"send adopted m11, send adopted m12 steer, send adopted m11 not-admin, send adopted m11 sandboxed, sync adopted, continue adopted remote not-admin"},
	{"owned", "do a p1 continue adopted remote\n",
		"send adopted m11 owned, send adopted m12 queue owned, adopt adopted, compact adopted owned, ask adopted m9 owned, release adopted owned, close adopted"},
	{"left", "do a p1 continue adopted remote\nbegin a p1 send adopted m11 owned\nrun a to run-on-node\nstep a\ncrash p1\n",
		"adopt adopted, send adopted m11 owned, send adopted m12 steer owned, sync adopted, stop adopted, close adopted"},
}

// Scenes names the starting points of a search.
func Scenes() []string {
	names := make([]string, len(scenes))
	for i, s := range scenes {
		names[i] = s.name
	}
	return append(names, importScene, daemonScene)
}

func (s scene) requests() []request {
	var requests []request
	for text := range strings.SplitSeq(s.menu, ",") {
		r, err := parseRequest(strings.Fields(text))
		if err != nil {
			panic(err)
		}
		requests = append(requests, r)
	}
	return requests
}

// searchCase is a starting point and the operations to interleave from it.
type searchCase struct {
	setup    string
	requests []request
}

// cases lists each choice of n operations and their processes once, whatever
// its order. Where the setup leaves the two processes alike, a choice and its
// mirror image count as one.
func (s scene) cases(n int) []searchCase {
	w := newWorld()
	alike := w.play(s.setup) == nil && w.conns == [peer]connState{}
	shareable := newWorld().play("shared\n"+s.setup) == nil
	var options []request // the same request on each process, side by side
	for _, r := range s.requests() {
		for r.process = range uint8(processes) {
			options = append(options, r)
		}
	}
	var cases []searchCase
	var choose func(chosen []int, from int)
	choose = func(chosen []int, from int) {
		if len(chosen) < n {
			for i := from; i < len(options); i++ {
				choose(append(chosen, i), i)
			}
			return
		}
		mirror, requests := make([]int, n), make([]request, n)
		for i, option := range chosen {
			mirror[i], requests[i] = option^1, options[option]
		}
		slices.Sort(mirror)
		if !alike || slices.Compare(chosen, mirror) <= 0 {
			cases = append(cases, searchCase{s.setup, requests})
			if shareable {
				cases = append(cases, searchCase{"shared\n" + s.setup, requests})
			}
		}
	}
	choose(nil, 0)
	return cases
}

// threadsRead is the threads, besides bindings, on which another client's turn
// could change what the case's operations do.
func (c searchCase) threadsRead() threadSet {
	var read threadSet
	for _, r := range c.requests {
		switch {
		case r.thread == newest:
			read |= madeThreads
		case r.thread == source && r.is(model.Archive):
			read |= 1<<source | 1<<spawned
		case r.message == sourceMessage, r.is(model.Send) && c.setup == continued:
			read |= 1 << source
		default:
			read |= 1 << r.thread
		}
	}
	return read
}
