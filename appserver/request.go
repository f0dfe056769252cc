package appserver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// RequestKind says what Codex is asking for.
type RequestKind string

// The kinds of request.
const (
	RequestCommand     RequestKind = "command"
	RequestFileChange  RequestKind = "fileChange" // the diff is in the item/started event with the same ItemID
	RequestPermissions RequestKind = "permissions"
	RequestUserInput   RequestKind = "userInput"
	RequestElicitation RequestKind = "elicitation"
	RequestToolCall    RequestKind = "toolCall"
	RequestUnknown     RequestKind = "unknown"
)

var requestKinds = map[string]RequestKind{
	"item/commandExecution/requestApproval": RequestCommand,
	"item/fileChange/requestApproval":       RequestFileChange,
	"item/permissions/requestApproval":      RequestPermissions,
	"item/tool/requestUserInput":            RequestUserInput,
	"mcpServer/elicitation/request":         RequestElicitation,
	"item/tool/call":                        RequestToolCall,
}

// Request is a question from Codex, which waits for the answer.
//
// The first reply from any client settles it for all of them, so nothing is
// sent unless one of its methods is called. A second answer gets [ErrSettled].
type Request struct {
	ID          string      `json:"-"` // unique on its connection
	Kind        RequestKind `json:"-"`
	ThreadID    string      `json:"threadId"`
	TurnID      string      `json:"turnId"`
	ItemID      string      `json:"itemId"` // for a tool call, its call id
	Reason      string      `json:"reason"`
	Command     string      `json:"command"`
	Cwd         string      `json:"cwd"`
	GrantRoot   string      `json:"grantRoot"` // a folder that a file change asks to write for the session
	Message     string      `json:"message"`
	URL         string      `json:"url"` // a page that an elicitation asks the user to visit
	Server      string      `json:"serverName"`
	Tool        string      `json:"tool"`
	Arguments   jsonx.Raw   `json:"arguments"`
	Permissions jsonx.Raw   `json:"permissions"` // for a command, what it asks for beyond its sandbox
	Schema      jsonx.Raw   `json:"requestedSchema"`
	Questions   []Question  `json:"questions"`
	// Action is set on a command request that is not for a new command: writeStdin is for input to a running one.
	Action string `json:"kind"`
	// Network is the host that a running command wants to reach.
	Network NetworkTarget `json:"networkApprovalContext"`
	// Mode is an elicitation's: form, url, or one of a vendor's own.
	Mode string `json:"mode"`

	remembers  bool // Codex can remember the answer to this elicitation for the session
	conn       *Conn
	wireID     jsonx.Raw
	unreadable error // why the request cannot be shown in full, and so cannot be granted
	answered   bool  // guarded by the write lock
}

// NetworkTarget is a host, and the protocol that would reach it.
type NetworkTarget struct {
	Host     string `json:"host"`
	Protocol string `json:"protocol"`
}

// Question is one question of a request for user input.
type Question struct {
	ID       string   `json:"id"`
	Header   string   `json:"header"`
	Question string   `json:"question"`
	IsSecret bool     `json:"isSecret"`
	Options  []Option `json:"options"`
}

// Option is a suggested answer.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description"`
}

func requestID(wireID []byte) string { return strings.Trim(string(wireID), `"`) }

// newRequest reads the request in e, and gives e its ids.
func newRequest(c *Conn, wireID []byte, e *Event) *Request {
	r := &Request{ID: requestID(wireID), Kind: cmp.Or(requestKinds[e.Method], RequestUnknown), conn: c, wireID: bytes.Clone(wireID)}
	r.unreadable = jsonx.Unmarshal(e.Params, r)
	if e.Truncated {
		r.unreadable = ErrTooLarge
	}
	// A member of an unexpected shape must not cost the request its route.
	s := jsonx.Scan(e.Params)
	for name := range s.Members() {
		switch string(name) {
		case "threadId":
			r.ThreadID = s.Text()
		case "turnId":
			r.TurnID = s.Text()
		case "callId":
			r.ItemID = s.Text()
		case "additionalPermissions":
			if s.Peek() == '{' {
				r.Permissions = s.Raw()
			}
		case "title", "description":
			r.Message = strings.TrimSpace(r.Message + "\n" + s.Text())
		case "_meta":
			r.scanMeta(s)
		}
	}
	if r.Action == "command" {
		r.Action = ""
	}
	if r.Mode == "openai/userVerification" {
		r.unreadable = errors.New("it needs a proof that only Codex's own clients can give")
	}
	e.ThreadID, e.TurnID, e.ItemID = r.ThreadID, r.TurnID, r.ItemID
	return r
}

// scanMeta reads what Codex adds to the elicitation with which it asks to approve an MCP tool's call.
func (r *Request) scanMeta(s *jsonx.Scanner) {
	for name := range s.Members() {
		switch string(name) {
		case "tool_name":
			r.Tool = s.Text()
		case "tool_params":
			r.Arguments = s.Raw()
		case "persist": // one word, or a list
			r.remembers = bytes.Contains(s.Raw(), []byte(`"session"`))
		}
	}
}

// CanAccept is false for a request that can only be declined or cancelled.
func (r *Request) CanAccept() bool { return r.unreadable == nil && r.Kind != RequestUnknown }

// CanAcceptForSession reports whether Codex would remember an approval.
func (r *Request) CanAcceptForSession() bool {
	switch r.Kind {
	case RequestCommand, RequestFileChange, RequestPermissions:
		return r.CanAccept() && r.Action == ""
	}
	return r.CanAccept() && r.remembers
}

type (
	decisionReply struct {
		Decision string `json:"decision"`
	}
	permissionsReply struct {
		Permissions jsonx.Raw `json:"permissions"`
		Scope       string    `json:"scope"`
	}
	elicitationReply struct {
		Action  string    `json:"action"`
		Content jsonx.Raw `json:"content"`
		Meta    jsonx.Raw `json:"_meta,omitzero"`
	}
	answersReply struct {
		Answers map[string]answer `json:"answers"`
	}
	answer struct {
		Answers []string `json:"answers"`
	}
	toolReply struct {
		Success bool       `json:"success"`
		Content []textPart `json:"contentItems"`
	}
	response struct {
		ID     jsonx.Raw `json:"id"`
		Result any       `json:"result,omitzero"`
		Error  *RPCError `json:"error,omitzero"`
	}
)

// Accept approves a command, a file change, permissions, or an elicitation
// that needs no content. forSession also approves the like for the rest of the
// session, where [Request.CanAcceptForSession].
func (r *Request) Accept(ctx context.Context, forSession bool) error {
	decision, scope := "accept", "turn"
	if forSession {
		decision, scope = "acceptForSession", "session"
	}
	switch r.Kind {
	case RequestPermissions:
		return r.grant(ctx, r.Kind, permissionsReply{r.Permissions, scope})
	case RequestElicitation:
		result := elicitationReply{Action: "accept", Content: jsonx.Raw("{}")}
		if forSession && r.remembers {
			result.Meta = jsonx.Raw(`{"persist":"session"}`)
		}
		return r.grant(ctx, r.Kind, result)
	case RequestFileChange:
		return r.grant(ctx, r.Kind, decisionReply{decision})
	}
	return r.grant(ctx, RequestCommand, decisionReply{decision})
}

// Decline refuses a request of any kind and lets the turn go on.
func (r *Request) Decline(ctx context.Context) error { return r.refuse(ctx, "decline") }

// Cancel refuses a request of any kind. For a command or a file change, Codex also interrupts the turn.
func (r *Request) Cancel(ctx context.Context) error { return r.refuse(ctx, "cancel") }

// AnswerQuestions answers a request for user input, by question id.
func (r *Request) AnswerQuestions(ctx context.Context, answers map[string][]string) error {
	result := answersReply{map[string]answer{}}
	for id, texts := range answers {
		result.Answers[id] = answer{texts}
	}
	return r.grant(ctx, RequestUserInput, result)
}

// AcceptForm answers an elicitation with an object that fits its Schema.
func (r *Request) AcceptForm(ctx context.Context, content jsonx.Raw) error {
	if len(content) == 0 {
		content = jsonx.Raw("{}")
	}
	return r.grant(ctx, RequestElicitation, elicitationReply{Action: "accept", Content: content})
}

// ToolResult answers a call of a dynamic tool.
func (r *Request) ToolResult(ctx context.Context, success bool, text string) error {
	return r.grant(ctx, RequestToolCall, toolReply{success, []textPart{{"inputText", text}}})
}

func (r *Request) grant(ctx context.Context, kind RequestKind, result any) error {
	if r.Kind != kind {
		return notSent(fmt.Errorf("that answer does not fit a request of kind %s", r.Kind))
	}
	if r.unreadable != nil {
		return notSent(fmt.Errorf("the request could not be read in full, so it can only be declined: %w", r.unreadable))
	}
	return r.send(ctx, response{Result: result})
}

func (r *Request) refuse(ctx context.Context, word string) error {
	var refusal response
	switch r.Kind {
	case RequestCommand, RequestFileChange:
		refusal.Result = decisionReply{word}
	case RequestPermissions:
		refusal.Result = permissionsReply{jsonx.Raw("{}"), "turn"}
	case RequestUserInput:
		refusal.Result = answersReply{}
	case RequestElicitation:
		refusal.Result = elicitationReply{Action: word}
	case RequestToolCall:
		refusal.Result = toolReply{false, []textPart{{"inputText", "The call was declined."}}}
	default:
		refusal.Error = &RPCError{codeUnknownMethod, "this client does not support the request"}
	}
	return r.send(ctx, refusal)
}

func (r *Request) send(ctx context.Context, answer response) error {
	answer.ID = r.wireID
	line, err := jsonx.Marshal(answer)
	if err != nil {
		return notSent(err)
	}
	return r.conn.post(ctx, append(line, '\n'), func() error {
		if r.answered {
			return ErrSettled
		}
		r.answered = true
		return nil
	})
}
