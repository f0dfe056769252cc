package model

// open reads the operation's Chat and says why it cannot be used, if it cannot.
func (o *Op) open(l Ledger) Reason {
	chat, found := l.Chat(o.Key)
	o.chat = chat
	switch {
	case !found:
		return NoChat
	case chat.Locked && !o.Supervision && !o.Verb.Traits().LetsGo:
		return SwitchedOff
	}
	return unfinished(l, chat)
}

// unfinished says why a fork that is not made yet cannot be used.
func unfinished(l Ledger, chat Chat) Reason {
	switch chat.Standing(live(l, chat.Claim)) {
	case Initializing:
		return ChatBusy
	case NonReady:
		return NotReady
	}
	return ""
}

// rivalled reports whether another operation has the Chat.
func (o *Op) rivalled(l Ledger) bool { return o.chat.Claim.Owner != o.Owner && live(l, o.chat.Claim) }

// claim takes the Chat. If another operation has it, the effect is what to do
// instead.
func (o *Op) claim(l Ledger, brief bool) (instead Effect, ok bool) {
	if o.rivalled(l) {
		if o.chat.Claim.Brief {
			return o.retry(), false
		}
		return o.refuse(ChatBusy, o.Key), false
	}
	if o.chat.Detached && o.Verb != Adopt && o.Verb != Close {
		return o.refuse(Away, o.Key), false
	}
	if o.chat.Claim.Owner != o.Owner && o.Verb != Adopt {
		o.dropQueue(l)
	}
	o.chat.Claim = Claim{Owner: o.Owner, Brief: brief}
	l.Put(o.chat)
	return Effect{}, true
}

// place is a thread on the Chat's host.
func (o *Op) place(thread string) Place { return Place{o.chat.Route.Host, thread} }

// target is the thread that the request names.
func (o *Op) target() Place { return Place{o.Route.Host, o.Thread} }

// binder returns the Chat that owns the thread, as binding or as intent.
func binder(l Ledger, p Place) (key string, found bool) {
	for _, c := range l.Users(p) {
		if c.Thread == p.Thread || c.Intent == p.Thread {
			return c.Key, true
		}
	}
	return "", false
}

// archiving reports whether the thread is being archived, or freed.
func archiving(l Ledger, p Place) bool {
	hold := l.Hold(p)
	return hold.Brief && live(l, hold)
}

// disturbed reports whether an archive has begun since the operation noted
// the thread's hold. What it then read from Codex may no longer be true.
func (o *Op) disturbed(l Ledger) bool { return l.Hold(o.target()) != o.hold }
