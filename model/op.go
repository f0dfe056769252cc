package model

import "reflect"

// Verb is what an operation does.
type Verb string

// The operations.
const (
	// Continue opens the Chat Key for Thread on Route, and makes it if need be.
	Continue Verb = "continue"
	// Send runs one turn on the Chat.
	Send Verb = "send"
	// Compact has Codex compact the Chat's thread.
	Compact Verb = "compact"
	// Sync brings the Chat's log up to its thread.
	Sync Verb = "sync"
	// Fork makes the Chat Child from the Chat's history before Message.
	Fork Verb = "fork"
	// Ask answers a side question and leaves the Chat as it is.
	Ask Verb = "ask"
	// Release frees the Chat's thread for another Codex process.
	Release Verb = "release"
	// Free lets go of Thread on Route's host, which this process has kept warm
	// for long enough, whether or not a Chat still binds it.
	Free Verb = "free"
	// Abandon removes a Chat that never had a binding.
	Abandon Verb = "abandon"
	// Archive archives Thread on Route.
	Archive Verb = "archive"
	// Relay runs one turn on Thread for the Gateway that this node is paired to.
	Relay Verb = "relay"

	// Create makes an unlocked Chat on Route.
	Create Verb = "create"
	// Delete removes an unlocked Chat, for a caller or for retention.
	Delete Verb = "delete"
	// Reset empties an unlocked Chat and moves it to Route with no thread.
	Reset Verb = "reset"
	// Rebind binds an unlocked Chat to Thread on Route, or to none.
	Rebind Verb = "rebind"
	// Remodel gives an unlocked Chat another model.
	Remodel Verb = "remodel"
)

// Request starts an operation. The caller's write scope is checked before it
// may name a Chat at all; the rights that depend on the Chat are checked here.
type Request struct {
	Verb Verb
	// Owner names this operation in its claims.
	Owner string
	Admin bool
	// Supervision is false when supervision is switched off.
	Supervision bool
	// Sandboxed is true when the Chat's agent may not run turns on a node.
	Sandboxed bool

	Key, Agent     string
	Route          Route
	Thread         string
	Send           string
	Child, Message string

	// Confirmed is the caller's word that no other runner uses the thread.
	Confirmed, DryRun bool
}

// Op is an operation in flight. It is a value: stepping one leaves it usable.
type Op struct {
	vars
	// next takes the result of the effect in flight.
	next step
	// then is where a shared run of steps goes on.
	then func(*Op) Effect
}

type step func(*Op, Result) Effect

type vars struct {
	Request
	verdict Verdict
	// awaiting is the kind of the effect in flight.
	awaiting Kind
	// chat is the record as this operation last read or wrote it.
	chat Chat
	// loaded is a subscription that must be given up if the operation ends now.
	loaded string
	// orphan is a thread whose intent this operation took out of the record.
	orphan string

	hold      Claim
	before    string
	policy    string
	selection Selection
	lineage   Lineage
	marker    string
	family    string
	fate      Delivery

	// refreshed is the policy of a fork's creation, if nothing has followed it.
	refreshed string

	cold, shared, departed, served, interrupted, annotating, unshown bool
}

// Begin starts an operation.
func Begin(req Request) (Op, Effect) {
	o := Op{vars: vars{Request: req}}
	effect := o.begin()
	return o, effect
}

func (o *Op) begin() Effect {
	switch o.Verb {
	case Continue:
		return o.beginContinue()
	case Archive:
		return o.beginArchive()
	case Send, Compact:
		return o.transact((*Op).admit)
	case Sync:
		return o.transact((*Op).openSync)
	case Fork:
		return o.transact((*Op).classify)
	case Ask:
		return o.transact((*Op).openQuestion)
	case Release:
		return o.transact((*Op).openRelease)
	case Free:
		return o.transact((*Op).free)
	case Abandon:
		return o.transact((*Op).abandon)
	case Relay:
		return o.transact((*Op).holdRelay)
	case Create:
		return o.transact((*Op).create)
	case Delete, Reset, Rebind, Remodel:
		return o.transact((*Op).openEdit)
	}
	panic("model: unknown verb " + o.Verb)
}

// Step takes the result of the last effect and returns the next one.
func (o Op) Step(r Result) (Op, Effect) {
	var effect Effect
	if o.awaiting == Transact && r.Ledger == nil && !o.annotating {
		// The record is safe at every commit, so a failed one ends the
		// operation just as a crash would.
		effect = o.fail(r)
	} else {
		effect = o.next(&o, r)
	}
	return o, effect
}

// Verdict tells how the operation ended, once it has given [Done].
func (o Op) Verdict() Verdict { return o.verdict }

// Identity is comparable, and equal for operations that will act alike.
type Identity struct {
	vars       vars
	next, then uintptr
}

// Identity lets an explorer recognise a state that it has seen.
func (o Op) Identity() Identity {
	return Identity{o.vars, reflect.ValueOf(o.next).Pointer(), reflect.ValueOf(o.then).Pointer()}
}

func (o *Op) do(effect Effect, next step) Effect {
	o.awaiting, o.next = effect.Kind, next
	return effect
}

func (o *Op) write(effect Effect, next step) Effect {
	effect.Fenced = true
	return o.do(effect, next)
}

func (o *Op) transact(next step) Effect { return o.do(Effect{Kind: Transact}, next) }

// retry starts the operation over once another's brief claim may have ended.
func (o *Op) retry() Effect {
	return o.do(Effect{Kind: Pause}, func(o *Op, r Result) Effect {
		if r.failed() {
			return o.fail(r)
		}
		o.vars = vars{Request: o.Request}
		return o.begin()
	})
}

// blame keeps the first reason, since later ones come from cleaning up.
func (o *Op) blame(v Verdict) {
	if o.verdict.Reason == "" {
		o.verdict = v
	}
}

func (o *Op) blameEffect(r Result) {
	if r.Outcome == Uncertain {
		o.blame(Verdict{Reason: Uncertain, Err: r.Err})
	}
	o.blame(Verdict{Reason: Failed, Err: r.Err})
}

func (o *Op) refuse(reason Reason, subject string) Effect {
	o.blame(Verdict{Reason: reason, Subject: subject})
	return o.end()
}

// fail ends the operation on a failed effect.
func (o *Op) fail(r Result) Effect {
	o.blameEffect(r)
	if r.Outcome == Uncertain && o.awaiting != Transact {
		return o.retire((*Op).end)
	}
	return o.end()
}

// retire gives up the connection, and with it whatever it has loaded.
func (o *Op) retire(then func(*Op) Effect) Effect {
	o.loaded, o.then = "", then
	return o.do(Effect{Kind: Retire}, func(o *Op, _ Result) Effect { return o.then(o) })
}

// end gives up the operation's subscription, if it has one, and finishes.
func (o *Op) end() Effect {
	if o.loaded != "" {
		return o.unload((*Op).end)
	}
	o.then = nil
	return o.do(Effect{Kind: Done}, nil)
}

// unload gives up the loaded thread, by retiring the connection if it must.
func (o *Op) unload(then func(*Op) Effect) Effect {
	thread := o.loaded
	o.loaded, o.then = "", then
	return o.do(Effect{Kind: Unsubscribe, Thread: thread}, func(o *Op, r Result) Effect {
		if r.failed() {
			return o.retire(o.then)
		}
		return o.then(o)
	})
}
