package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/model"
)

// request is a model.Request in small numbers, and the process that runs it.
type request struct {
	verb, process uint8
	chat, child   chatID
	thread        threadID
	message       message
	caveat        caveat
	when, mode    uint8
	// maker is filled in as a Discard begins.
	maker ownerID
}

// caveat is how a request differs from a fully authorised one.
type caveat uint8

const (
	notAdmin caveat = iota + 1
	sandboxed
	switchedOff
	unconfirmed
	dryRun
	// allowed has the user's word that the configured provider may get the mirror.
	allowed
	// owned has a node that keeps its turns, and compacts makes a relay a compaction.
	owned
	compacts
)

var caveats = newTable[caveat]("not-admin", "sandboxed", "switched-off", "unconfirmed", "dry-run", "allowed", "owned", "compacts")

var whens = newTable[uint8](model.IntoTurn, model.AfterTurn)

var modes = newTable[uint8](model.Full, model.InPlace)

func (r *record) is(mode model.Mode) bool { return modes.value(r.mode) == mode }

func (r request) is(verb model.Verb) bool { return verbs.value(r.verb) == verb }

func (r request) relays() bool { return r.is(model.Relay) || r.is(model.Exec) }

// subject is the Chat whose record and thread the operation may change.
func (r request) subject() chatID {
	if r.child != 0 {
		return r.child
	}
	return r.chat
}

// parseRequest reads a verb and then its arguments in any order, but for a
// fork's child, which follows its parent.
func parseRequest(words []string) (request, error) {
	var r request
	for _, word := range words {
		switch {
		case r.verb == 0:
			if r.verb = verbs.ids[model.Verb(word)]; r.verb == 0 {
				return r, fmt.Errorf("%q is not an operation", word)
			}
		case chatNames.ids[word] != 0 && r.chat == 0:
			r.chat = chatNames.ids[word]
		case chatNames.ids[word] != 0:
			r.child = chatNames.ids[word]
		case threadNames.ids[word] != 0:
			r.thread = threadNames.ids[word]
		case messageNames.ids[word] != 0:
			r.message = messageNames.ids[word]
		case caveats.ids[word] != 0:
			r.caveat = caveats.ids[word]
		case modes.ids[model.Mode(word)] != 0:
			r.mode = modes.ids[model.Mode(word)]
		case whens.ids[model.When(word)] != 0:
			r.when = whens.ids[model.When(word)]
		default:
			return r, fmt.Errorf("%q names no Chat, thread, message or caveat", word)
		}
	}
	if missing := r.lacks(); missing != "" {
		return r, fmt.Errorf("%s needs %s", words[0], missing)
	}
	return r, nil
}

// threadVerbs name a thread and no Chat.
var threadVerbs = []model.Verb{
	model.Archive, model.Unarchive, model.Rename, model.Duplicate, model.Discard, model.Erase,
	model.Free, model.Relay, model.Exec, model.Steer, model.Interrupt,
}

func (r request) lacks() string {
	onThread := slices.Contains(threadVerbs, verbs.value(r.verb))
	switch {
	case r.chat == 0 && !onThread:
		return "a Chat"
	case r.thread == 0 && (onThread || r.is(model.Continue)):
		return "a thread"
	case r.message == 0 && (r.is(model.Send) || r.is(model.Ask) || r.is(model.Fork)):
		return "a message"
	case r.child == 0 && r.is(model.Fork):
		return "a child"
	}
	return ""
}

func (r request) String() string {
	return phrase(string(verbs.value(r.verb)), r.chat.String(), r.message.String(), r.child.String(), r.thread.String(), string(whens.value(r.when)), string(modes.value(r.mode)), caveats.value(r.caveat))
}

// phrase joins the words that are not empty.
func phrase(words ...string) string {
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func (r request) expand(owner ownerID) model.Request {
	route := supervisionRoute
	switch {
	case r.thread == remote:
		route = nodeRoute
	case r.chat == plainChat:
		route = ordinaryRoute
	}
	full := model.Request{
		Verb: verbs.value(r.verb), Owner: ownerNames.value(owner),
		Admin: r.caveat != notAdmin, Supervision: r.caveat != switchedOff, Sandboxed: r.caveat == sandboxed,
		Key: r.chat.String(), Agent: agent, Route: routes.value(route), Thread: r.thread.String(),
		Confirmed: r.caveat != unconfirmed && r.caveat != dryRun, DryRun: r.caveat == dryRun,
		Owned: r.caveat == owned, Compacts: r.caveat == compacts,
		When: whens.value(r.when), Mode: modes.value(r.mode), Maker: ownerNames.value(r.maker), Cut: r.chat >= firstFork,
	}
	if r.caveat == allowed {
		full.Allowed = pairs.value(configuredPair).Provider
	}
	if r.is(model.Attend) || r.is(model.Compact) {
		r.message = attended
	}
	if r.is(model.Fork) {
		full.Child, full.Message = r.child.String(), r.message.String()
	} else {
		full.Send = r.message.String()
	}
	return full
}
