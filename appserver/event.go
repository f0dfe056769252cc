package appserver

import "github.com/codexsup/go-sdk/internal/jsonx"

// The methods of common events. Others arrive too, under Codex's names.
const (
	EventThreadStarted   = "thread/started"
	EventStatusChanged   = "thread/status/changed"
	EventThreadClosed    = "thread/closed"
	EventThreadArchived  = "thread/archived"
	EventThreadDeleted   = "thread/deleted"
	EventThreadReverted  = "thread/reverted"
	EventGoalUpdated     = "thread/goal/updated"
	EventGoalCleared     = "thread/goal/cleared"
	EventQueueChanged    = "thread/queue/changed"
	EventTokenUsage      = "thread/tokenUsage/updated"
	EventRateLimits      = "account/rateLimits/updated"
	EventTurnDiff        = "turn/diff/updated"
	EventTurnPlan        = "turn/plan/updated"
	EventHookCompleted   = "hook/completed"
	EventTurnStarted     = "turn/started"
	EventTurnCompleted   = "turn/completed"
	EventItemStarted     = "item/started"
	EventItemCompleted   = "item/completed"
	EventDelta           = "item/agentMessage/delta"
	EventPlanDelta       = "item/plan/delta"
	EventReasoningDelta  = "item/reasoning/summaryTextDelta"
	EventOutputDelta     = "item/commandExecution/outputDelta"
	EventError           = "error"
	EventWarning         = "warning"
	EventRequestResolved = "serverRequest/resolved"
)

// Event is a notification or a request from Codex. Subscribers share what it
// points to, and must not change that.
type Event struct {
	Method                   string
	ThreadID, TurnID, ItemID string

	Delta      string
	Item       *Item
	Turn       *Turn // from turn/completed, it holds only some of the turn's items
	Status     *Status
	Message    string // of an error or a warning
	WillRetry  bool   // the error is progress: the turn goes on
	ResolvedID string // the ID of a Request that needs no answer any more
	Request    *Request

	// Params is the whole payload, except for EventDelta.
	Params jsonx.Raw
	// Truncated marks an event over the frame bound. Its ids and status are
	// intact, its lists are empty and its long texts are cut.
	Truncated bool
}

// scanDelta overwrites the previous delta, reusing the ids that are the same.
func (e *Event) scanDelta(s *jsonx.Scanner) bool {
	thread, turn, item := e.ThreadID, e.TurnID, e.ItemID
	*e = Event{Method: EventDelta}
	for name := range s.Members() {
		switch string(name) {
		case "threadId":
			e.ThreadID = s.TextLike(thread)
		case "turnId":
			e.TurnID = s.TextLike(turn)
		case "itemId":
			e.ItemID = s.TextLike(item)
		case "delta":
			e.Delta = s.Text()
		}
	}
	return s.Err() == nil
}

// scan fills the event from its Params, and tells r of any thread that it introduces.
func (e *Event) scan(r *router) {
	s := jsonx.Scan(e.Params)
	for name := range s.Members() {
		switch string(name) {
		case "threadId":
			e.ThreadID = s.Text()
		case "turnId":
			e.TurnID = s.Text()
		case "itemId":
			e.ItemID = s.Text()
		case "delta":
			e.Delta = s.Text()
		case "message":
			e.Message = s.Text()
		case "willRetry":
			e.WillRetry = s.Bool()
		case "requestId":
			e.ResolvedID = requestID(s.Raw())
		case "error":
			if failure := scanTurnError(s); failure != nil {
				e.Message = failure.Message
			}
		case "item":
			e.Item = new(scanItem(s))
			e.ItemID = e.Item.ID
		case "turn":
			e.Turn = new(scanTurn(s))
			e.TurnID = e.Turn.ID
		case "status":
			if e.Method == EventStatusChanged {
				e.Status = new(scanStatus(s))
			}
		case "thread":
			thread := scanThread(s, &Thread{}, false)
			e.ThreadID = thread.ID
			r.learn(thread.ID, thread.ParentThreadID)
		}
	}
}
