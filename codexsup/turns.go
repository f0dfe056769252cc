package codexsup

import (
	"context"
)

// Attach returns a handle on a Chat's turn by its [Turn.ID], or for "" on the
// turn that is running. That may be in another process, or one that Codex began
// by itself. Of a turn that has ended, only the end can be read.
func (s *Supervisor) Attach(ctx context.Context, key, turnID string) (Turn, error) {
	return s.chats().Attach(ctx, key, turnID)
}

// Send runs one turn of a Chat, and returns once Codex has taken the message.
// ctx governs only that much; the turn then runs until it ends or is
// interrupted. A message is delivered at most once.
//
// Text that is a command, such as "/codex status", is answered here and never
// reaches the model, unless [Input.Literal] is set.
func (s *Supervisor) Send(ctx context.Context, key string, in Input) (Turn, error) {
	return s.chats().Send(ctx, key, in)
}

// Ask answers a side question from a Chat's context and model. It runs
// read-only and with no host tools on a thread that is never stored, so the
// Chat's own thread and history stay as they are, even in mid-turn.
func (s *Supervisor) Ask(ctx context.Context, key string, in Input) (Turn, error) {
	return s.chats().Ask(ctx, key, in)
}

// Relay runs one turn on a local catalog thread itself, on its saved model,
// and then lets go of the thread. It is how a paired node serves its Gateway,
// and needs [ScopeAdmin]. To leave the thread untouched, use Continue.
func (s *Supervisor) Relay(ctx context.Context, ref Ref, in Input) (Turn, error) {
	return s.chats().Relay(ctx, ref, in)
}

// Stop interrupts the Chat's turn in whichever process it runs, ends that turn's
// commands, pauses the thread's goal and takes back the queued messages. It
// reports whether there was anything to stop.
func (s *Supervisor) Stop(ctx context.Context, key string) (stopped bool, err error) {
	return s.chats().Stop(ctx, key)
}
