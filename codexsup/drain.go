package codexsup

import "context"

// Drain waits until this Supervisor runs no message's turn. Whoever runs a turn
// also runs the messages that any process queues behind it, so a program that
// ends after its own turn calls this before [Supervisor.Close].
func (s *Supervisor) Drain(ctx context.Context) error { return s.turns.Sends.Wait(ctx) }
