package sim

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/store"
)

// people is what the users have seen, answered and stopped. Codex may get no
// answer and no interrupt that this does not account for.
type people struct {
	answering atomic.Int64
	// These are guarded by the world's lock.
	shown   []shown
	answers []*answer
	// stops is keyed by a Chat, or by a turn of the terminal.
	stops map[string]*stops

	// unattended says of each prompt whether its sender promised no answers.
	unattended map[string]bool
	// runners has the operation that began each thread's newest turn, and retired
	// those operations that have given up on their connection.
	runners map[*Thread]runner
	retired map[string]bool
	// tries counts the attempts to answer a request once the faults have ended.
	tries map[*Ask]int
}

func newPeople() people {
	return people{
		stops: map[string]*stops{}, unattended: map[string]bool{},
		runners: map[*Thread]runner{}, retired: map[string]bool{}, tries: map[*Ask]int{},
	}
}

// shown is a request as a person has read it, in a Chat or, with no key, in the terminal's thread.
type shown struct {
	chat string
	codexsup.Request
}

// answer is one call of Answer. No two commands of a simulation are alike.
type answer struct {
	command  string
	decision codexsup.Decision
	// arrived means that Codex has had an answer which this one accounts for.
	arrived bool
	// heard means that the call returned to a host that was still alive.
	heard, confirmed bool
	err              error
}

// stops counts the calls that are under way, and has when the last one returned.
type stops struct {
	open  int
	ended time.Time
}

type runner struct {
	chat, op string
	since    time.Time
}

// stopping runs a call that may stop the turn of a Chat, or a turn of the terminal.
func (w *world) stopping(target string, call func()) {
	w.mu.Lock()
	if w.stops[target] == nil {
		w.stops[target] = &stops{}
	}
	s := w.stops[target]
	s.open++
	w.mu.Unlock()
	call()
	w.mu.Lock()
	defer w.mu.Unlock()
	s.open, s.ended = s.open-1, time.Now()
}

// attended reports whether the operation that began a thread's turn still serves it.
func (w *world) attended(t *Thread) bool {
	op := w.runners[t].op
	return op != "" && w.store.Alive(op) && !w.retired[op]
}

// checkInterrupt allows one that a person asked for, or that ends a turn which has lost its runner.
func (w *world) checkInterrupt(t *Thread) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if t.ID == w.terminal && w.stops[t.newest().ID] == nil {
		w.breaks("AnswersAsShown: a turn of the terminal is stopped that nobody named")
	}
	r := w.runners[t]
	if s := w.stops[r.chat]; w.attended(t) && (s == nil || s.open == 0 && s.ended.Before(r.since)) {
		w.breaks("LeavingStopsNothing: the turn of %q is stopped though nobody asked", t.newest().input)
	}
}

// reach gives the running turn of a Chat, or with no key that of the terminal.
func (w *world) reach(h *host, chat string) (codexsup.Turn, error) {
	if chat == "" {
		return h.sup.Join(context.Background(), codexsup.Ref{ThreadID: w.terminal}, "")
	}
	return h.sup.Attach(context.Background(), chat, "")
}

var decisions = []codexsup.Decision{codexsup.Accept, codexsup.Accept, codexsup.Accept, codexsup.Decline, codexsup.Decline, codexsup.Cancel}

// seeTo has someone answer a request, on either host or at the terminal.
func (w *world) seeTo(ask *Ask) {
	if ask.Thread.ID == w.terminal && w.choose(20) == 19 {
		w.answerAtTerminal(ask)
	} else {
		w.lookAndAnswer(pick(w, w.hosts[:]), ask.Thread, pick(w, decisions))
	}
}

func (w *world) answerAtTerminal(ask *Ask) {
	w.note("the terminal answers")
	w.home.AnswerAtTerminal(ask, string(pick(w, decisions)))
}

func (w *world) lookAndAnswer(h *host, t *Thread, decision codexsup.Decision) {
	var key string
	chats := w.records()
	if i := slices.IndexFunc(chats, func(c store.Chat) bool { return c.Thread == t.ID }); i >= 0 {
		key = chats[i].Key
	} else if t.ID != w.terminal {
		return
	}
	w.answering.Add(1)
	w.start(func() {
		defer w.answering.Add(-1)
		turn, err := w.reach(h, key)
		if err != nil {
			return
		}
		if requests, _ := turn.Requests(context.Background()); len(requests) > 0 {
			w.mu.Lock()
			w.shown = append(w.shown, shown{key, requests[0]})
			w.mu.Unlock()
			w.answer(h, turn, shown{key, requests[0]}, decision)
		}
	})
}

// answerAgain answers what was read some time ago, in whichever turn runs now.
func (w *world) answerAgain(h *host) {
	if len(w.shown) == 0 {
		return
	}
	old, decision := pick(w, w.shown), pick(w, decisions)
	w.start(func() {
		if turn, err := w.reach(h, old.chat); err == nil {
			w.answer(h, turn, old, decision)
		}
	})
}

func (w *world) answer(h *host, turn codexsup.Turn, request shown, decision codexsup.Decision) {
	a := &answer{command: request.Command, decision: decision}
	w.mu.Lock()
	w.answers = append(w.answers, a)
	w.mu.Unlock()
	var err error
	confirmed := true
	if joined, ok := turn.(codexsup.JoinedTurn); ok {
		confirmed, err = joined.Submit(context.Background(), request.ID, codexsup.Answer{Decision: decision})
	} else {
		err = turn.Answer(context.Background(), request.ID, codexsup.Answer{Decision: decision})
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	a.heard, a.confirmed, a.err = !h.isDead(), confirmed && err == nil, err
}

// answerWhatWaits reports whether it has tried. A request of the terminal, or of
// a turn that has its runner, must be within reach of each host.
func (w *world) answerWhatWaits() bool {
	const patience = 30 // A runner can be held up for a minute by a write that was lost.
	for _, s := range w.home.Servers() {
		for _, ask := range s.Backlog().Asks {
			switch tries := w.tries[ask]; {
			case w.answering.Load() > 0, ask.Thread.ID != w.terminal && !w.attended(ask.Thread):
				continue
			case tries == patience:
				w.fail("NoLostRequest: the request for %q cannot be answered", ask.Command)
			case tries > 0:
				w.wait(4 * time.Second)
			}
			w.tries[ask]++
			w.lookAndAnswer(w.hosts[len(w.tries)%2], ask.Thread, codexsup.Accept)
			return true
		}
	}
	return false
}

// checkAnswer judges an answer as it reaches Codex.
func (w *world) checkAnswer(ask *Ask, decision string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, a := range w.answers {
		if !a.arrived && a.command == ask.Command && string(a.decision) == decision {
			a.arrived = true
			return
		}
	}
	if decision != string(codexsup.Decline) || !w.unattended[ask.Turn.input] {
		w.breaks("AnswersAsShown: Codex is told to %s %q more often than anyone who read that has said so", decision, ask.Command)
	}
}

// checkAnswers judges what each caller was told by what Codex took.
func (w *world) checkAnswers() {
	asked := map[string]bool{}
	for _, ask := range w.home.Asks() {
		if asked[ask.Command] {
			w.fail("NoReplay: %q is asked about twice", ask.Command)
		}
		asked[ask.Command] = true
		// A cancel is a decline too, with the end of the turn.
		same := func(d codexsup.Decision) bool {
			return string(d) == ask.Decision || ask.By == nil && d != codexsup.Accept && ask.Decision != string(codexsup.Accept)
		}
		successes, mayKnow := 0, ask.By == nil || w.unattended[ask.Turn.input]
		for _, a := range w.answers {
			if a.command != ask.Command {
				continue
			}
			mayKnow = mayKnow || same(a.decision) && (!a.heard || a.err == nil || errors.Is(a.err, codexsup.ErrUncertain))
			if a.heard && a.err == nil {
				successes++
			}
			// A Chat's Codex can die with an answer that it was sent.
			if a.heard && a.confirmed && !same(a.decision) && (ask.Decision != "" || ask.Thread.ID == w.terminal) {
				w.fail("OneAnswerWins: a caller is told that Codex would %s %q, and it took %q", a.decision, a.command, ask.Decision)
			}
		}
		if successes > 1 {
			w.fail("OneAnswerWins: %d callers are told of success with %q", successes, ask.Command)
		}
		if !mayKnow {
			w.fail("OneAnswerWins: Codex took %q for %q, and all who said so are told of a failure", ask.Decision, ask.Command)
		}
	}
}

// listen reads a turn's events to their end. None may come twice.
func (w *world) listen(turn codexsup.Turn, err error) {
	if err != nil {
		return
	}
	had := map[[2]string]bool{}
	for event, err := range turn.Events(context.Background()) {
		key := [2]string{string(event.Type), event.RequestID}
		switch {
		case err != nil:
			return
		case event.Request != nil:
			key[1] = event.Request.ID
		case event.Entry != nil:
			key[1] = event.Entry.ID + " " + event.Entry.Status
		case event.Type == codexsup.EventNotice:
			continue
		}
		if had[key] {
			w.breaks("TurnsAppearOnce: a reader gets %s twice", key)
		}
		had[key] = true
	}
}
