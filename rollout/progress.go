package rollout

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/textx"
)

const (
	// maxDetail bounds each text of a [Progress], in bytes.
	maxDetail = 500
	// maxCalls bounds the calls that await their output.
	maxCalls = 64
)

// Phase is how far a turn has come.
type Phase int

// The phases.
const (
	NoTurn Phase = iota
	// Open is a turn with no end yet. It runs, unless its process has died.
	Open
	Completed
	Interrupted
	Failed
)

// Progress is how a thread's newest turn stands.
type Progress struct {
	Phase Phase
	// TurnID is empty for a turn that began over 8 MiB ago.
	TurnID string
	// Started and Ended are the turn's times. Written is that of its latest step.
	Started, Ended, Written time.Time
	// Calls are the tool calls that have no output yet, oldest first. One that
	// waits for approval looks just like one that runs.
	Calls []Call
	// NeverAsks is true if the turn's policy rules out approvals.
	NeverAsks bool
	// Text is the start of the last message or the error of a turn that ended.
	Text string

	// end is how much of the file has been read.
	end int64
}

// Call is a tool call.
type Call struct {
	ID, Tool string
	// Command is the start of the command line, for a tool that runs one.
	Command string
	// Escalates is true if the command asks for more than its sandbox allows.
	Escalates bool
	At        time.Time
}

// ReadProgress reads what the file has gained since an earlier Progress of it.
// It returns each turn that has ended since, and last how the newest one
// stands. From the zero Progress it reads the newest turn alone.
//
// It passes over damaged lines, as Codex does, and goes back 8 MiB at most.
func ReadProgress(ctx context.Context, file File, since Progress) ([]Progress, error) {
	return inHome(ctx, file, maxDuration, func(ctx context.Context, h home, name string) ([]Progress, error) {
		return read(ctx, h, name, since.advance)
	})
}

func (p Progress) advance(l *lines) (steps []Progress, err error) {
	size := l.text.Size()
	if p.end == 0 || p.end > size || size-p.end > maxScan {
		if p, err = l.lastBoundary(); err != nil {
			return nil, err
		}
	}
	for ended := false; p.end < size; {
		line, err := l.from(p.end, size)
		if err != nil {
			return nil, err
		}
		if line.end == size {
			break // Codex is still writing it.
		}
		e, at, err := l.stamped(line)
		if err != nil {
			return nil, err
		}
		if ended && e.isEvent(eventStarted) {
			steps = append(steps, p)
		}
		p.apply(e, at)
		ended = e.endsTurn() || ended && p.Phase != Open
		p.end = line.end + 1
	}
	return append(steps, p), nil
}

const (
	eventStarted  = "task_started"
	eventComplete = "task_complete"
	eventAborted  = "turn_aborted"
)

func (e envelope) endsTurn() bool { return e.isEvent(eventComplete) || e.isEvent(eventAborted) }

// lastBoundary finds where to read the newest turn from: its end if it has one, else its start.
func (l *lines) lastBoundary() (Progress, error) {
	size := l.text.Size()
	for end := size; end > 0; {
		line, err := l.upTo(end)
		if err != nil {
			return Progress{}, err
		}
		e, _, err := l.stamped(line)
		if err != nil {
			return Progress{}, err
		}
		if line.end < size && (e.isEvent(eventStarted) || e.endsTurn()) {
			return Progress{end: line.start}, nil
		}
		if size-line.start > maxScan {
			// So much without an end can only be a turn.
			return Progress{Phase: Open, end: line.start}, nil
		}
		end = line.start - 1
	}
	return Progress{}, nil
}

// stamped reads a line and its time. Of a line over the record bound, the
// payload is the part that lies in its opening.
func (l *lines) stamped(line span) (e envelope, at time.Time, err error) {
	if line.size() > maxRecord {
		line.end = line.start + maxRead
	}
	text, err := l.bytes(line)
	if err != nil {
		return e, at, err
	}
	e, _ = parseEnvelope(text)
	s := jsonx.Scan(text)
	for name := range s.Members() {
		switch string(name) {
		case "timestamp":
			at, _ = time.Parse(time.RFC3339Nano, s.Text()) // A bad time is no time.
		case "payload":
			e.payload = s.Rest()
			return e, at, nil
		}
	}
	return e, at, nil
}

func (p *Progress) apply(e envelope, at time.Time) {
	kind := string(e.event)
	switch {
	case e.isEvent(eventStarted):
		*p = Progress{Phase: Open, TurnID: detailAt(e.payload, "turn_id"), Started: at}
	case e.endsTurn():
		p.finish(e, at)
	case p.Phase != Open:
		return
	case e.is(kindTurn):
		p.NeverAsks = detailAt(e.payload, "approval_policy") == "never"
	case !e.is("response_item"):
		// Loading a thread can write other records, with no turn running.
		return
	case kind == "function_call", kind == "custom_tool_call":
		call := Call{ID: detailAt(e.payload, "call_id"), Tool: detailAt(e.payload, "name"), At: at}
		arguments := []byte(jsonx.MemberText(e.payload, "arguments"))
		call.Command = detailAt(arguments, "cmd")
		call.Escalates = slices.Contains([]string{"require_escalated", "with_additional_permissions"}, detailAt(arguments, "sandbox_permissions"))
		p.Calls = append(slices.Clone(p.Calls[max(0, len(p.Calls)+1-maxCalls):]), call)
	case strings.HasSuffix(kind, "_call_output"):
		id := detailAt(e.payload, "call_id")
		p.Calls = slices.DeleteFunc(slices.Clone(p.Calls), func(call Call) bool { return call.ID == id })
	}
	p.Started, p.Written = cmp.Or(p.Started, at), at
}

func (p *Progress) finish(e envelope, at time.Time) {
	*p = Progress{
		Phase: Completed, TurnID: cmp.Or(detailAt(e.payload, "turn_id"), p.TurnID), Started: p.Started, Ended: at,
		Text: detailAt(e.payload, "last_agent_message"),
	}
	s := jsonx.Scan(e.payload)
	for name := range s.Members() {
		switch string(name) {
		case "error":
			if s.Peek() == '{' {
				p.Phase, p.Text = Failed, detailAt(s.Raw(), "message")
			}
		case "completed_at":
			// A fork copies the record under a new timestamp.
			if seconds := s.Int(); seconds > 0 && at.Unix() > seconds+1 {
				p.Ended = time.Unix(seconds, 0)
			}
		}
	}
	if e.isEvent(eventAborted) {
		p.Phase = Interrupted
	}
}

// detailAt is the start of a member's text, in memory of its own.
func detailAt(object []byte, member string) string {
	return strings.Clone(textx.Clip(jsonx.MemberText(object, member), maxDetail, "…"))
}
