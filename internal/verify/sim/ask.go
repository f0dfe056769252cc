package sim

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// asks in a prompt has the simulated model run one command, which needs approval.
const asks = "!"

// Command is the nth of a prompt's commands, counted from zero.
func Command(prompt string, n int) string {
	return fmt.Sprint("true ", strings.ReplaceAll(prompt, asks, ""), " ", n)
}

// Ask is a request for the approval of a command.
type Ask struct {
	Thread  *Thread
	Turn    *Turn
	Command string
	// Decision is the first answer that came, and By its client, or nil for a terminal.
	Decision string
	By       *Conn

	server *Server
	id     int
	item   string
}

// waiting is the request that the thread's turn waits for, if there is one.
func (t *Thread) waiting() *Ask {
	if t.Running() && t.newest().ask != nil && t.newest().ask.Decision == "" {
		return t.newest().ask
	}
	return nil
}

func (s *Server) raise(t *Thread) {
	turn := t.newest()
	ask := &Ask{Thread: t, Turn: turn, Command: Command(turn.input, turn.commands), server: s, id: s.asked, item: s.home.newID()}
	s.asked, turn.commands, turn.ask = s.asked+1, turn.commands+1, ask
	s.home.asks = append(s.home.asks, ask)
	t.notify("item/started", event{TurnID: turn.ID, Item: ask.command("inProgress")})
	for _, c := range t.subscribers {
		c.send(ask.frame())
	}
}

func (a *Ask) command(status string) *item {
	return &item{Type: "commandExecution", ID: a.item, Command: a.Command, Status: status}
}

func (a *Ask) frame() message {
	return message{
		ID: jsonx.Raw(strconv.Itoa(a.id)), Method: "item/commandExecution/requestApproval",
		Params: event{ThreadID: a.Thread.ID, TurnID: a.Turn.ID, ItemID: a.item, Command: a.Command},
	}
}

// Asks returns every request that there has been, for a look while nothing else runs.
func (h *Home) Asks() []*Ask {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.asks)
}

// AnswerAtTerminal is an answer from a client that no host knows of.
func (h *Home) AnswerAtTerminal(ask *Ask, decision string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	ask.settle(decision, nil)
}

func (c *Conn) takeAnswer(r request) {
	for _, ask := range c.home.asks {
		if ask.server != c.Server || strconv.Itoa(ask.id) != string(r.ID) {
			continue
		}
		if c.home.OnAnswer != nil {
			c.home.OnAnswer(ask, r.Result.Decision)
		}
		ask.settle(r.Result.Decision, c)
	}
}

// settle tells neither who has won, nor those who come late that they have lost.
func (a *Ask) settle(decision string, by *Conn) {
	if a.Thread.waiting() == a {
		a.Decision, a.By = decision, by
		a.Thread.notify("serverRequest/resolved", event{RequestID: new(a.id)})
	}
}

// conclude runs or drops the command of a request that is settled.
func (s *Server) conclude(a *Ask) {
	done := a.command("declined")
	if strings.HasPrefix(a.Decision, "accept") {
		done.Status = "completed"
	}
	a.Turn.between, a.Turn.ask = append(slices.Clip(a.Turn.between), *done), nil
	a.Thread.notify("item/completed", event{TurnID: a.Turn.ID, Item: done})
	if a.Decision == "cancel" {
		s.endTurn(a.Thread, "interrupted")
	}
}
