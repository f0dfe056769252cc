package main

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

// prompt is a person's talk with one Chat, at a terminal.
type prompt struct {
	a       *app
	service codexsup.Service
	key     string
	// next is how the next message is sent. Its images go with one message alone.
	next codexsup.Input
	// waiting has the lines that were typed during a turn, until their own has been shown.
	waiting []waitingLine
	// shown has the turns that were shown.
	shown map[string]bool
}

type waitingLine struct {
	text string
	turn codexsup.Turn
}

func (p *prompt) run(ctx context.Context) error {
	a := p.a
	defer a.Keyboard.Hold()()
	history, err := p.service.HistoryPage(ctx, p.key, codexsup.HistoryQuery{Limit: 2})
	if err != nil {
		return err
	}
	a.deadline.stop()
	if history.Busy { // the turn shows its own messages
		history.Messages = nil
	}
	a.showHistory(a.Err, history, false)
	a.hint("\nDuring a turn, Enter adds your line to it, Tab queues it, and Ctrl-C stops.\nCtrl-D leaves, and /codex help lists the commands.")
	for changes := p.changes(ctx); ; {
		turn, guest, err := p.nextTurn(ctx, changes)
		if err == nil {
			err = p.attend(ctx, turn, guest)
		}
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, errLeft):
			return nil
		case ctx.Err() != nil, errors.Is(err, console.ErrGone), a.Out.Failure() != nil:
			if turn == nil {
				return a.unlessStopped(err)
			}
			return err
		}
		a.report(err)
	}
}

// attend returns [io.EOF] if the person has left, and nothing of theirs is to come.
func (p *prompt) attend(ctx context.Context, turn codexsup.Turn, guest bool) error {
	p.shown[turn.ID()] = true
	t := &attendance{a: p.a, turn: turn, guest: guest, outlivesUs: guest || servedElsewhere(p.service), typed: p.interject}
	err := t.run(ctx)
	p.shown[t.view.turnID] = true
	if t.leaving && ctx.Err() == nil && !errors.Is(err, errLeft) {
		// What was queued in this process would otherwise end with it.
		for turn := p.nextWaiting(ctx); turn != nil; turn = p.nextWaiting(ctx) {
			p.a.report((&attendance{a: p.a, turn: turn}).run(ctx))
		}
		return io.EOF
	}
	return err
}

// nextTurn gives the turn of a waiting line, one that another has begun, or that of the next line.
func (p *prompt) nextTurn(ctx context.Context, changes <-chan struct{}) (turn codexsup.Turn, guest bool, err error) {
	if turn := p.nextWaiting(ctx); turn != nil {
		return turn, false, nil
	}
	p.a.Err.Printf("\n")
	for {
		line, running, err := p.compose(ctx, changes)
		switch {
		case running != nil:
			p.a.hint("A turn is running.")
			return running, true, nil
		case err != nil:
			return nil, false, err
		case isLeaving(line):
			return nil, false, io.EOF
		case strings.TrimSpace(line) == "":
			continue
		}
		// A turn may have begun since we looked.
		in := p.next
		in.Text, in.Steer = line, !in.Queue
		if turn, err = p.a.send(ctx, p.service, p.key, in); err != nil {
			p.giveBack(line, err)
			return nil, false, err
		}
		p.next.Images = nil
		return turn, false, nil
	}
}

// compose returns a line, unless a turn that was not shown is running first.
func (p *prompt) compose(ctx context.Context, changes <-chan struct{}) (line string, running codexsup.Turn, err error) {
	keys := p.a.Keyboard
	typing, stop := context.WithCancel(ctx)
	found := make(chan codexsup.Turn, 1)
	go func() {
		defer stop()
		found <- p.awaitTurn(typing, changes)
	}()
	var clearLine func()
	clearLine = func() {
		if keys.Draft() == "" {
			p.a.cancel(errStopped)
			return
		}
		p.a.onInterrupt.Store(&clearLine)
		keys.SetDraft("")
	}
	p.a.onInterrupt.Store(&clearLine)
	defer p.a.onInterrupt.Store(nil)
	entered, err := keys.Compose(typing, promptText)
	stop()
	if turn := <-found; turn != nil && errors.Is(err, context.Canceled) {
		return "", turn, nil
	}
	return entered.Text, nil, err
}

func (p *prompt) awaitTurn(ctx context.Context, changes <-chan struct{}) codexsup.Turn {
	for {
		if turn, err := p.service.Attach(ctx, p.key, ""); err == nil && !p.shown[turn.ID()] {
			return turn
		}
		select {
		case <-changes:
		case <-ctx.Done():
			return nil
		}
	}
}

// changes gives a value whenever the Chat may have changed. If the watch
// fails, the prompt goes on without showing the turns of others.
func (p *prompt) changes(ctx context.Context) <-chan struct{} {
	changed := make(chan struct{}, 1)
	p.a.background(ctx, func(ctx context.Context) {
		for change, err := range p.service.WatchChats(ctx) {
			if err == nil && (change.Key == "" || change.Key == p.key) && len(changed) == 0 {
				changed <- struct{}{}
			}
		}
	})
	return changed
}

// interject sends a line that was typed during a turn.
func (p *prompt) interject(ctx context.Context, line console.Entered) {
	in := codexsup.Input{Text: line.Text, Literal: p.next.Literal, Interactive: true, Steer: !line.ByTab, Queue: line.ByTab}
	turn, err := p.service.Send(ctx, p.key, in)
	if err != nil {
		p.a.report(err)
		p.giveBack(line.Text, err)
		return
	}
	if strings.HasPrefix(line.Text, "/") && p.stored(ctx, turn) == nil {
		// A command is answered at once.
		result, err := turn.Wait(ctx)
		p.a.Out.EndLine()
		p.a.Err.Printf("%s", result.Text)
		p.a.Err.EndLine()
		p.a.report(err)
		return
	}
	if p.waiting = append(p.waiting, waitingLine{line.Text, turn}); line.ByTab {
		p.a.hint("Queued for the next turn.")
	} else {
		p.a.hint("Added to this turn.")
	}
}

// stored returns the message that a Send made, or nil if it made none.
func (p *prompt) stored(ctx context.Context, turn codexsup.Turn) *codexsup.Message {
	history, _ := p.service.HistoryPage(ctx, p.key, codexsup.HistoryQuery{}) // the turn itself then tells what became of it
	if i := slices.IndexFunc(history.Messages, func(m codexsup.Message) bool { return m.IdempotencyKey == turn.ID() }); i >= 0 {
		return &history.Messages[i]
	}
	return nil
}

// nextWaiting returns the next turn that a waiting line has of its own, or nil.
// A line that never reached Codex goes back to the prompt.
func (p *prompt) nextWaiting(ctx context.Context) codexsup.Turn {
	for len(p.waiting) > 0 {
		line := p.waiting[0]
		p.waiting = p.waiting[1:]
		switch message := p.stored(ctx, line.turn); {
		case message != nil && message.Delivery == "undelivered":
			p.a.warn("This was not sent, and is back at the prompt: %s", p.a.Err.Fit(line.text, len("This was not sent, and is back at the prompt: ")))
			p.a.Keyboard.SetDraft(joinWords("\n", p.a.Keyboard.Draft(), line.text))
		case message != nil && message.Steered && message.Delivery == "delivered":
		default:
			entryView{out: p.a.Err}.message(true, "", line.text)
			return line.turn
		}
	}
	return nil
}

// giveBack puts a message that was refused where it can be sent again.
func (p *prompt) giveBack(line string, err error) {
	if !errors.Is(err, codexsup.ErrUncertain) && !strings.HasPrefix(line, "/") {
		p.a.Keyboard.SetDraft(line)
	}
}
