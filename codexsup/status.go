package codexsup

// Overseer is the part of a [Service] that can tell what runs and waits, and joins it.
type Overseer interface{}

// statusState is what every view of one Supervisor shares for status.
type statusState struct{}

func (*statusState) open(*parts) {}

func (*statusState) close() {}
