package codexsup

// Carrier is the part of a [Service] that can export, import, copy and rescue threads.
type Carrier interface{}

// transferState is what every view of one Supervisor shares for transfer.
type transferState struct{}

func (*transferState) open(*parts) {}

func (*transferState) close() {}
