package check

import (
	"fmt"
	"slices"

	"github.com/codexsup/go-sdk/model"
)

// table maps the small numbers of a state to the values that the machine sees.
type table[ID ~uint8, V comparable] struct {
	values []V
	ids    map[V]ID
}

// newTable numbers the values from one. Zero is the zero value.
func newTable[ID ~uint8, V comparable](values ...V) table[ID, V] {
	t := table[ID, V]{values: slices.Concat(make([]V, 1), values), ids: map[V]ID{}}
	for i, v := range t.values {
		t.ids[v] = ID(i)
	}
	return t
}

func (t table[ID, V]) value(id ID) V { return t.values[id] }

func (t table[ID, V]) id(v V) ID {
	id, known := t.ids[v]
	if !known {
		panic(fmt.Sprintf("check: the machine made up %v", v))
	}
	return id
}

func numbered(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprint(prefix, i+1)
	}
	return names
}

const (
	supervisionRoute uint8 = iota + 1
	ordinaryRoute
	nodeRoute
)

const localHost, nodeHost = "local", "node"

var (
	threadNames = newTable[threadID](slices.Concat(
		[]string{"source", "spawned", "remote"},
		numbered("t", int(firstEphemeral-firstDurable)),
		numbered("e", int(threadLimit-firstEphemeral)),
		[]string{"newest"})...)
	chatNames    = newTable[chatID]("chat", "plain", "adopted", "fork1", "fork2")
	connNames    = newTable[connID](append(numbered("c", int(peer-1)), "peer", "desktop")...)
	ownerNames   = newTable[ownerID](numbered("owner", int(formerOwner))...)
	policyNames  = newTable[policy](numbered("policy", 2)...)
	slotNames    = newTable[uint8]("a", "b", "c")
	processNames = newTable[uint8](numbered("p", processes)...)
	messageNames = newTable[message](slices.Concat(
		numbered("m", int(firstForeign-1)),
		numbered("f", int(attended-firstForeign)),
		[]string{"attended", "trial"})...)

	pairs = newTable[pair](
		model.Selection{Model: "configured", Provider: "p"}, model.Selection{Model: "old", Provider: "p"},
		model.Selection{Model: "changed", Provider: "q"}, model.Selection{Model: "stray", Provider: "q"})
	// Ordinary Chats use the same Codex home here, which is the harder case.
	routes = newTable[uint8](
		model.Route{Host: localHost, Connection: "supervision"},
		model.Route{Host: localHost, Connection: "ordinary"},
		model.Route{Host: nodeHost})
	states = newTable[uint8](model.Initializing, model.Pending, model.Ready)
	fates  = newTable[uint8, model.Delivery](model.Queued, model.InFlight, model.Delivered, model.Undelivered, model.Uncertain)
	verbs  = newTable[uint8](
		model.Continue, model.Send, model.Compact, model.Sync, model.Fork, model.Ask, model.Release, model.Free, model.Abandon,
		model.Archive, model.Relay, model.Create, model.Delete, model.Reset, model.Rebind, model.Remodel,
		model.Adopt, model.Attend, model.Stop, model.Close, model.Erase, model.Exec, model.Rename, model.Unarchive, model.Duplicate, model.Discard,
		model.Steer, model.Interrupt)
	writes = newTable[uint8](
		model.Probe, model.Start, model.StartSide, model.ForkThread, model.ForkSide, model.Resume, model.InjectMirror,
		model.Refresh, model.StartTurn, model.CompactThread, model.InterruptTurn, model.Unsubscribe, model.ArchiveThread, model.RunOnNode,
		model.SteerTurn, model.Reply, model.PauseGoal, model.EndCommands, model.ExecTurn,
		model.ForkWhole, model.RenameThread, model.UnarchiveThread, model.DeleteThread)
)

func (id threadID) String() string { return threadNames.value(id) }
func (id chatID) String() string   { return chatNames.value(id) }
func (id connID) String() string   { return connNames.value(id) }
func (m message) String() string   { return messageNames.value(m) }
func (p policy) String() string    { return policyNames.value(p) }
func (p pair) String() string      { return pairs.value(p).Model }

func (id threadID) host() string {
	if id == remote {
		return nodeHost
	}
	return localHost
}
