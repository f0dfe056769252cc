package model_test

import (
	"slices"
	"testing"

	"github.com/codexsup/go-sdk/model"
)

// These are the inputs that the world of package check never gives.

var route = model.Route{Host: "local", Connection: "supervision"}

// oneChat is a ledger that has a ready Chat and forgets every change.
type oneChat struct {
	model.Ledger
	anchor model.Anchor
	fate   model.Delivery
}

func (l oneChat) Chat(key string) (model.Chat, bool) {
	if key != "chat" {
		return model.Chat{}, false
	}
	return model.Chat{Key: key, Locked: true, State: model.Ready, Route: route, Source: "source", Thread: "bound"}, true
}

func (l oneChat) Anchor(_, _ string) model.Anchor         { return l.anchor }
func (l oneChat) Sent(_, _ string) (model.Delivery, bool) { return l.fate, false }
func (oneChat) Outbox(string) []model.Waiting             { return nil }
func (oneChat) Users(model.Place) []model.Chat            { return nil }
func (oneChat) Hold(model.Place) model.Claim              { return model.Claim{} }
func (oneChat) Made(model.Place) bool                     { return false }
func (oneChat) Put(model.Chat)                            {}
func (oneChat) Remove(string)                             {}
func (oneChat) PutHold(model.Place, model.Claim)          {}
func (oneChat) MarkMade(model.Place)                      {}
func (oneChat) Write(string, model.Change, model.Content) {}

func TestRefusals(t *testing.T) {
	type results = map[model.Kind]model.Result
	fork := model.Request{Verb: model.Fork, Key: "chat", Child: "child"}
	archive := model.Request{Verb: model.Archive, Thread: "source", Confirmed: true}
	canonical := oneChat{anchor: model.Anchor{Found: true, User: true, Turn: "turn", Opener: model.Opener{Item: "item"}}}
	readBack := func(got model.Lineage) results {
		return results{
			model.Observe:    {Lineage: model.Lineage{Parent: "bound", Tools: "declared"}, Opener: model.Opener{Item: "item"}, Tools: "declared"},
			model.ForkThread: {Thread: "fresh"},
			model.ReadBack:   {Lineage: got},
		}
	}
	errored := model.Sighting{Thread: "errored", Interactive: true, Errored: true}

	for name, test := range map[string]struct {
		request  model.Request
		ledger   oneChat
		results  results
		want     model.Reason
		archived []string
	}{
		"a key with other text": {
			request: model.Request{Verb: model.Send, Key: "chat", Send: "key"}, ledger: oneChat{fate: model.Undelivered}, want: model.KeyReused},
		"a stop that finds a turn which nobody serves yet": {
			request: model.Request{Verb: model.Stop, Key: "chat"}, results: results{model.Connect: {Stirred: true}}, want: model.ChatBusy},
		"a fork before a reply": {
			request: fork, ledger: oneChat{anchor: model.Anchor{Found: true, Turn: "turn"}}, want: model.NotUserMessage},
		"a fork before a steered message": {
			request: fork, ledger: oneChat{anchor: model.Anchor{Found: true, User: true, Steered: true, Turn: "turn"}}, want: model.SteeredMessage},
		"a fork with other tools is archived": {
			request: fork, ledger: canonical, results: readBack(model.Lineage{Parent: "bound", Tools: "other"}), want: model.WrongCut, archived: []string{"fresh"}},
		"a fork of another parent is left alone": {
			request: fork, ledger: canonical, results: readBack(model.Lineage{Parent: "other", Tools: "declared"}), want: model.WrongCut},
		"a fork before a message that no longer begins its turn": {
			request: fork, ledger: canonical, results: results{model.Observe: {Opener: model.Opener{Item: "other"}}}, want: model.Reverted},
		"a fork of a thread whose tools have changed": {
			request: model.Request{Verb: model.Fork, Key: "chat", Child: "child", Tools: "earlier"}, ledger: canonical, results: readBack(model.Lineage{}), want: model.OtherTools},
		"archiving above an archived descendant that another process has resumed": {
			request: archive, results: results{model.ListDescendants: {Descendants: []model.Sighting{{Thread: "resumed", Archived: true, Held: true}}}}, want: model.DescendantActive},
		"interrupting another turn than the one that runs": {
			request: model.Request{Verb: model.Interrupt, Thread: "source", Turn: "old", Admin: true}, results: results{model.FindTurn: {Turn: "new"}}, want: model.OtherTurn},
		"continuing an errored thread": {
			request: model.Request{Verb: model.Continue, Key: "new", Thread: "source"}, results: results{model.Inspect: {Seen: errored}}, want: model.ThreadErrored},
		"archiving an errored thread": {
			request: archive, results: results{model.Inspect: {Seen: errored}}, want: model.ThreadErrored},
		"archiving above an errored descendant": {
			request: archive, results: results{model.ListDescendants: {Descendants: []model.Sighting{{Thread: "idle"}, errored}}}, want: model.DescendantActive},
	} {
		t.Run(name, func(t *testing.T) {
			test.request.Owner, test.request.Route, test.request.Supervision = "owner", route, true
			var archived []string
			op, effect := model.Begin(test.request)
			for effect.Kind != model.Done {
				result := test.results[effect.Kind]
				switch effect.Kind {
				case model.Transact:
					result.Ledger = test.ledger
				case model.ArchiveThread:
					archived = append(archived, effect.Thread)
				}
				op, effect = op.Step(result)
			}
			if got := op.Verdict().Reason; got != test.want || !slices.Equal(archived, test.archived) {
				t.Errorf("got %q and archived %q, want %q and %q", got, archived, test.want, test.archived)
			}
		})
	}
}
