package api

// ShortID is the end of a thread id, which is its random part. A [Ref] takes
// it for the whole id, unless it could mean two threads.
func ShortID(threadID string) string {
	return threadID[max(0, len(threadID)-shortIDLength):]
}

const shortIDLength = 8

// LocalHost is the id of the Codex home that the supervision connection uses.
const LocalHost = "gateway:local"

// NodeHostPrefix and a paired node's id make that node's host id.
const NodeHostPrefix = "node:"

// MainAgent always exists, and is the agent when none is named.
const MainAgent = "main"

// Ref names a thread.
type Ref struct {
	// HostID is [LocalHost] when empty.
	HostID string `json:"hostId,omitzero"`
	// ThreadID is an id in any letter case, or the form that [ShortID] gives.
	ThreadID string `json:"threadId"`
	Agent    string `json:"agentId,omitzero"`
}
