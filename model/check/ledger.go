package check

import (
	"slices"

	"github.com/codexsup/go-sdk/model"
)

const agent = "main"

// ledger is the store as one operation's transaction sees it.
type ledger struct {
	*world
	op *operation
}

func (c claim) expand() model.Claim {
	return model.Claim{Owner: ownerNames.value(c.owner), Brief: c.brief}
}

func compactClaim(c model.Claim) claim { return claim{ownerNames.id(c.Owner), c.Brief} }

func (r record) expand(id chatID) model.Chat {
	return model.Chat{
		Key: id.String(), Agent: agent, Locked: r.locked, Mode: modes.value(r.mode), State: states.value(r.state), Route: routes.value(r.route),
		Source: r.source.String(), Thread: r.thread.String(), Intent: r.intent.String(), Claim: r.claim.expand(),
		Flight: r.flight.String(), Attending: r.attending.String(), Marker: r.marker.String(), Refreshed: r.refreshed.String(),
		Detached: r.detached,
	}
}

func (l ledger) chat(key string) *chat { return &l.chats[chatNames.id(key)] }

// thread gives the unused thread 0 for a place on the wrong host.
func (l ledger) thread(p model.Place) threadID {
	if id := threadNames.id(p.Thread); id.host() == p.Host {
		return id
	}
	return 0
}

func (l ledger) Chat(key string) (model.Chat, bool) {
	if id := chatNames.id(key); l.chats[id].exists {
		return l.chats[id].expand(id), true
	}
	return model.Chat{}, false
}

func (l ledger) Users(p model.Place) []model.Chat {
	var users []model.Chat
	t := l.thread(p)
	for id := range chatLimit {
		if c := &l.chats[id]; t != 0 && (c.source == t || c.thread == t || c.intent == t) {
			users = append(users, c.expand(id))
		}
	}
	return users
}

func (l ledger) Put(c model.Chat) {
	id := chatNames.id(c.Key)
	r := record{
		exists: true, locked: c.Locked, detached: c.Detached, mode: modes.id(c.Mode), state: states.id(c.State), route: routes.id(c.Route),
		source: threadNames.id(c.Source), thread: threadNames.id(c.Thread), intent: threadNames.id(c.Intent),
		claim: compactClaim(c.Claim), flight: messageNames.id(c.Flight), attending: messageNames.id(c.Attending),
		marker: messageNames.id(c.Marker), refreshed: policyNames.id(c.Refreshed),
	}
	if r.expand(id) != c {
		panic("check: record has no room for a member of model.Chat")
	}
	l.chats[id].record = r
}

func (l ledger) Remove(key string)              { *l.chat(key) = chat{} }
func (l ledger) Hold(p model.Place) model.Claim { return l.threads[l.thread(p)].hold.expand() }
func (l ledger) Alive(owner string) bool        { return l.alive(ownerNames.id(owner)) }
func (l ledger) Made(p model.Place) bool        { return l.threads[l.thread(p)].made }
func (l ledger) MarkMade(p model.Place)         { l.threads[l.thread(p)].made = true }

func (l ledger) Condemn(b model.Binding)      { l.threads[l.thread(b.Place())].condemned = true }
func (l ledger) Condemned(p model.Place) bool { return l.threads[l.thread(p)].condemned }

// Imports have a world of their own.
func (ledger) Import(model.Place) model.Imported     { panic("check: no import runs here") }
func (ledger) PutImport(model.Place, model.Imported) { panic("check: no import runs here") }

func (l ledger) UnmarkMade(p model.Place) {
	t := &l.threads[l.thread(p)]
	t.made, t.condemned = false, false
}

func (l ledger) Bindings(key string) []model.Binding {
	c := l.chat(key)
	if c.thread == 0 || c.thread == remote {
		return nil
	}
	return []model.Binding{{Route: routes.value(c.route), Thread: c.thread.String(), Private: c.route == ordinaryRoute}}
}

func (l ledger) PutHold(p model.Place, c model.Claim) {
	l.threads[l.thread(p)].hold = compactClaim(c)
}

func (l ledger) Sent(key, send string) (model.Delivery, bool) {
	c := l.chat(key)
	if i := c.find(messageNames.id(send)); i >= 0 {
		return fates.value(c.rows[i].fate), true
	}
	return "", false
}

func (l ledger) Deliver(key, send string, fate model.Delivery) {
	c, m := l.chat(key), messageNames.id(send)
	i := c.find(m)
	switch {
	case fate == model.InFlight:
		var marks mark
		if i >= 0 && fates.value(c.rows[i].fate) == model.Queued {
			marks = c.rows[i].marks
		}
		l.moveToEnd(c, row{message: m, fate: fates.id(fate), marks: marks})
	case l.require(i >= 0, NoLostMessage, "a fate is stored for a message that the log lacks"):
		c.rows[i].fate = fates.id(fate)
	}
}

func (l ledger) moveToEnd(c *chat, r row) {
	if i := c.find(r.message); i >= 0 {
		was := fates.value(c.rows[i].fate)
		l.require(was == model.Undelivered || was == model.Queued, NoReplay, "a message that may have arrived is sent again")
		c.length = uint8(len(slices.Delete(c.log(), i, i+1)))
	}
	c.add(r)
}

func (l ledger) Enqueue(key string, waiting model.Waiting) {
	c := l.chat(key)
	r := row{message: messageNames.id(waiting.Send), fate: fates.id(model.Queued), marks: enqueued}
	if waiting.Steer {
		r.marks |= steers
	}
	if waiting.Admin {
		r.marks |= byAdmin
	}
	// Its runner takes back a steer that Codex has refused.
	if i := c.find(r.message); i >= 0 && c.claim.owner == l.op.owner {
		c.rows[i] = r
		return
	}
	l.moveToEnd(c, r)
}

func (l ledger) Outbox(key string) (outbox []model.Waiting) {
	c := l.chat(key)
	for _, r := range c.log() {
		if fate := fates.value(r.fate); r.marks&enqueued != 0 && r.message != c.flight && (fate == model.Queued || fate == model.InFlight) {
			outbox = append(outbox, model.Waiting{Send: r.message.String(), Fate: fate, Steer: r.marks&steers != 0, Admin: r.marks&byAdmin != 0})
		}
	}
	return outbox
}

func (l ledger) Anchor(key, name string) model.Anchor {
	c := l.chat(key)
	i := c.find(messageNames.id(name))
	if i < 0 {
		return model.Anchor{}
	}
	anchor := model.Anchor{Found: true, User: true, Imported: c.rows[i].marks&imported != 0, Steered: c.rows[i].marks&steers != 0}
	if c.rows[i].marks&attested != 0 {
		anchor.Turn, anchor.Item = name, name
	}
	return anchor
}

func (l ledger) Write(key string, change model.Change, _ model.Content) {
	c, read := l.chat(key), l.op.read
	turns := l.threads[read.thread].turns[read.from:read.to]
	switch change {
	case model.Mirror:
		l.require(c.length == 0 || states.value(c.state) == model.Pending && l.op.sourcePair != 0, OneChatPerSource, "a Chat that is not following its source gets another mirror")
		l.require(c.length == 0 || chatNames.id(key) < firstFork, ExactCut, "a fork takes in its source's later turns")
		c.rows, c.length = [maxRows]row{}, 0
		for _, m := range turns {
			c.add(row{message: m, marks: imported | attested | answered | earlier})
		}
	case model.Prefix:
		parent := &l.chats[l.op.chat]
		if i := parent.find(l.op.message); l.require(i >= 0, ExactCut, "the parent no longer has the message to cut before") {
			for _, r := range parent.rows[:i] {
				if r.marks |= earlier; fates.value(r.fate) != model.Queued {
					c.add(r)
				}
			}
		}
	case model.Provenance:
		c.rows[c.find(l.op.reported)].marks |= attested
	case model.Turns:
		for _, m := range turns {
			if l.hides(read.thread, m) {
				continue
			}
			if c.find(m) < 0 {
				c.add(row{message: m})
			}
			r := &c.rows[c.find(m)]
			// A node Chat's own turns come again in its tail, and the driver knows them.
			l.require(r.marks&(answered|earlier) != answered || read.thread == remote, TurnsAppearOnce, "a turn is added to the log twice")
			r.marks = r.marks&^earlier | attested | answered
		}
		l.op.read = span{}
	case model.Unshown:
		l.endUnshown(c)
	case model.Details:
		l.require(!c.locked || c.mode != 0, LockHolds, "a locked Chat is given other settings")
	case model.Blank:
		l.require(!c.locked, LockHolds, "a locked Chat is emptied")
		c.rows, c.length = [maxRows]row{}, 0
	}
}
