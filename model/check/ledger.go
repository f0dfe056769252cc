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
		Key: id.String(), Agent: agent, Locked: r.locked, State: states.value(r.state), Route: routes.value(r.route),
		Source: r.source.String(), Thread: r.thread.String(), Intent: r.intent.String(), Claim: r.claim.expand(),
		Flight: r.flight.String(), Marker: r.marker.String(), Refreshed: r.refreshed.String(),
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
		exists: true, locked: c.Locked, state: states.id(c.State), route: routes.id(c.Route),
		source: threadNames.id(c.Source), thread: threadNames.id(c.Thread), intent: threadNames.id(c.Intent),
		claim: compactClaim(c.Claim), flight: messageNames.id(c.Flight), marker: messageNames.id(c.Marker), refreshed: policyNames.id(c.Refreshed),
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
		if i >= 0 {
			l.require(fates.value(c.rows[i].fate) == model.Undelivered, NoReplay, "a message that may have arrived is sent again")
			c.length = uint8(len(slices.Delete(c.log(), i, i+1)))
		}
		c.add(row{message: m, fate: fates.id(fate)})
	case l.require(i >= 0, NoLostMessage, "a fate is stored for a message that the log lacks"):
		c.rows[i].fate = fates.id(fate)
	}
}

func (l ledger) Anchor(key, name string) model.Anchor {
	c := l.chat(key)
	i := c.find(messageNames.id(name))
	if i < 0 {
		return model.Anchor{}
	}
	anchor := model.Anchor{Found: true, User: true, Imported: c.rows[i].marks&imported != 0}
	if c.rows[i].marks&attested != 0 {
		anchor.Turn = name
	}
	return anchor
}

func (l ledger) Write(key string, content model.Content) {
	c, read := l.chat(key), l.op.read
	turns := l.threads[read.thread].turns[read.from:read.to]
	switch content {
	case model.Mirror:
		l.require(c.length == 0, OneChatPerSource, "a Chat gets a second mirror")
		for _, m := range turns {
			c.add(row{message: m, marks: imported | attested | answered | earlier})
		}
	case model.Prefix:
		parent := &l.chats[l.op.chat]
		if i := parent.find(l.op.message); l.require(i >= 0, ExactCut, "the parent no longer has the message to cut before") {
			for _, r := range parent.rows[:i] {
				r.marks |= earlier
				c.add(r)
			}
		}
	case model.Provenance:
		c.rows[c.find(l.op.message)].marks |= attested
	case model.Turns:
		for _, m := range turns {
			if l.hides(read.thread, m) {
				continue
			}
			if c.find(m) < 0 {
				c.add(row{message: m})
			}
			r := &c.rows[c.find(m)]
			l.require(r.marks&(answered|earlier) != answered, TurnsAppearOnce, "a turn is added to the log twice")
			r.marks = r.marks&^earlier | attested | answered
		}
		l.op.read = span{}
	case model.Unshown:
		l.endUnshown(c)
	case model.Details:
		l.require(!c.locked, LockHolds, "a locked Chat is given other settings")
	case model.Blank:
		l.require(!c.locked, LockHolds, "a locked Chat is emptied")
		c.rows, c.length = [maxRows]row{}, 0
	}
}
