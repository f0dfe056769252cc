package said

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// numberedTurn begins the id of a turn that Codex names after a line.
const numberedTurn = "rollout-"

// IsNumbered reports whether a turn is named after a line of its rollout, and so otherwise in a fork.
func IsNumbered(turn []byte) bool { return bytes.HasPrefix(turn, []byte(numberedTurn)) }

// wants counts a line, and says from its opening whether it could matter.
func (x *Reading) wants(opening []byte) bool {
	x.Lines++
	kind, event := kindsIn(opening)
	switch string(kind) {
	case "", "session_meta", "turn_context":
		return true
	case "token_usage_record":
		x.Answered = true
	case "event_msg":
		switch string(event) {
		case "", "task_started", "turn_started", "task_complete", "turn_complete", "thread_rolled_back", "token_count",
			"user_message", "agent_message", "patch_apply_end", "item_completed":
			return true
		}
	case "response_item":
		x.Answered = x.Answered || string(event) != "message"
		// Only a legacy rollout has no event for a command.
		return !x.Paginated && (len(event) == 0 || string(event) == "function_call" || string(event) == "local_shell_call")
	}
	return false
}

// kindsIn gives the types of a record and its payload, if they come first as Codex writes them.
func kindsIn(opening []byte) (kind, event []byte) {
	s := jsonx.Scan(opening)
	for name := range s.Members() {
		switch string(name) {
		case "type":
			kind = bytes.Trim(s.Raw(), `"`)
		case "payload":
			for name := range s.Members() {
				if string(name) == "type" {
					event = bytes.Trim(s.Raw(), `"`)
				}
				break
			}
			return kind, event
		}
	}
	return kind, nil
}

func (x *Reading) take() {
	record := x.record
	s := jsonx.Scan(record.Payload)
	switch {
	case x.Source == ByNobody:
		if record.Kind == "session_meta" {
			x.header(s)
		}
	case record.Kind == "session_meta" && x.Parent != "":
		// A legacy fork has a copy of each ancestor's header, which outlasts that thread.
		if jsonx.MemberText(record.Payload, "id") == cmp.Or(x.Ancestor, x.Parent) {
			x.Ancestor = cmp.Or(jsonx.MemberText(record.Payload, "forked_from_id"), x.Ancestor)
		}
	case record.Kind == "turn_context":
		x.context(s)
	case record.Kind == "response_item" && !x.Paginated:
		x.call(s)
	case record.Kind == "event_msg":
		x.event(s)
	}
}

func (x *Reading) header(s *jsonx.Scanner) {
	id, began := "", ByPerson
	for name := range s.Members() {
		switch string(name) {
		case "id":
			id = s.Text()
		case "cwd":
			x.Cwd = s.Text()
		case "forked_from_id":
			x.Parent = s.Text()
		case "source":
			began = sourceOf(s.Raw())
		case "history_mode":
			x.Paginated = s.Text() == "paginated"
		case "history_base":
			base := s.Raw()
			if s := jsonx.Scan(base); s.Find("end_byte_offset") {
				x.Base, x.BaseEnd = jsonx.MemberText(base, "thread_id"), s.Int()
			}
		}
	}
	if id == x.Thread {
		x.Source, x.Created = began, x.time()
		x.Used = x.Created
	}
}

func sourceOf(raw jsonx.Raw) Source {
	switch name := appserver.Source(cmp.Or(jsonx.Scan(raw).Text(), jsonx.MemberText(raw, "custom"))); {
	case name.Interactive():
		return ByPerson
	case name == appserver.SourceExec:
		return ByExec
	}
	return ByProgram
}

// time is the record's Unix second.
func (x *Reading) time() int64 {
	if x.Copied != 0 {
		return x.Copied
	}
	var at time.Time
	if at.UnmarshalJSON(x.record.Timestamp) != nil || at.IsZero() {
		return x.Used
	}
	return at.Unix()
}

func (x *Reading) context(s *jsonx.Scanner) {
	found := 0
	for name := range s.Members() {
		switch string(name) {
		case "cwd":
			// What a fork copied says where its parent worked.
			if cwd := s.TextLike(x.Cwd); x.Copied == 0 {
				x.Cwd = cmp.Or(cwd, x.Cwd)
			}
			found++
		case "model":
			x.Model = s.TextLike(x.Model)
			found++
		}
		if found == 2 {
			return // The instructions may follow.
		}
	}
}

func (x *Reading) event(s *jsonx.Scanner) {
	switch payload := x.record.Payload; x.record.Event {
	case "task_started", "turn_started":
		x.begin(jsonx.MemberText(payload, "turn_id"), "")
		if x.Open = true; x.Parent != "" && s.Find("started_at") {
			if started := s.Int(); started < x.Created {
				x.Copied = started
			}
		}
	case "task_complete", "turn_complete":
		x.Open = false
	case "thread_rolled_back":
		if s.Find("num_turns") {
			x.rollBack(s.Int())
		}
	case "token_count":
		if s.Find("info") {
			x.count(s)
		}
	case "user_message":
		text := jsonx.MemberText(payload, "message")
		if !x.Open {
			x.begin("", text)
		}
		x.say(User, "", text)
	case "agent_message":
		x.say(Assistant, "", jsonx.MemberText(payload, "message"))
	case "patch_apply_end":
		if s.Find("changes") {
			x.changes(s, "")
		}
	case "item_completed":
		if s.Find("item") {
			x.item(s.Rest(), jsonx.MemberText(payload, "turn_id"))
		}
	}
}

// begin starts a turn. Where old rollouts have no event for that, Codex names
// the turn after the number of its first line.
func (x *Reading) begin(id, prompt string) {
	next := Turn{ID: id, Start: x.record.Start}
	if id == "" {
		next.ID, next.Alike = numberedTurn+strconv.Itoa(x.Lines-1), fmt.Sprintf("%d %x", x.Count, xxh3.HashString(prompt))
	}
	x.add(next)
	x.Copied = 0
}

func (x *Reading) turn() *Turn {
	if x.Count == 0 {
		x.begin("", "")
	}
	return &x.Last
}

func (x *Reading) rollBack(turns int64) {
	var starts []int64
	for t := range x.Turns() {
		if !x.IsUndone(t.Start) {
			starts = append(starts, t.Start)
		}
	}
	kept := max(0, int64(len(starts))-max(turns, 0))
	if kept < int64(len(starts)) {
		x.Undone = append(x.Undone, [2]int64{starts[kept], x.record.End})
	}
	if x.Open = false; kept == 0 {
		x.Opening = ""
	}
}

// item reads an item that text begins with, and no further than it must: a command's output comes last.
func (x *Reading) item(text []byte, turnID string) {
	switch s := jsonx.Scan(text); jsonx.MemberText(text, "type") {
	case "UserMessage":
		x.say(User, turnID, content(s))
	case "AgentMessage":
		x.say(Assistant, turnID, content(s))
	case "Plan":
		x.say(Assistant, turnID, jsonx.MemberText(text, "text"))
	case "CommandExecution":
		if s.Find("command") {
			x.say(Command, turnID, commandLine(s))
		}
	case "FileChange":
		if s.Find("changes") {
			x.changes(s, turnID)
		}
	}
}

// content joins the text parts of a message.
func content(s *jsonx.Scanner) string {
	var parts []string
	if s.Find("content") {
		for range s.Elements() {
			if text := jsonx.MemberText(s.Raw(), "text"); text != "" {
				parts = append(parts, text)
			}
		}
	}
	return strings.Join(parts, "\n")
}

// commandLine reads a command, without the shell that every one is wrapped in.
func commandLine(s *jsonx.Scanner) string {
	if s.Peek() != '[' {
		return s.Text()
	}
	var arguments []string
	for range s.Elements() {
		arguments = append(arguments, s.Text())
	}
	if len(arguments) == 3 && strings.HasSuffix(path.Base(arguments[0]), "sh") && (arguments[1] == "-lc" || arguments[1] == "-c") {
		return arguments[2]
	}
	return strings.Join(arguments, " ")
}

func (x *Reading) changes(s *jsonx.Scanner, turnID string) {
	for name := range s.Members() {
		x.say(File, turnID, jsonx.Scan(slices.Concat([]byte(`"`), name, []byte(`"`))).Text())
	}
}

// call reads a legacy rollout's command, under any name that Codex has given the tool.
func (x *Reading) call(s *jsonx.Scanner) {
	var arguments jsonx.Raw
	switch name := jsonx.MemberText(x.record.Payload, "name"); {
	case x.record.Event == "local_shell_call" && s.Find("action"):
		arguments = s.Raw()
	case (name == "exec_command" || name == "shell" || name == "shell_command") && s.Find("arguments"):
		arguments = s.Embedded()
	}
	s = jsonx.Scan(arguments)
	for name := range s.Members() {
		if string(name) == "cmd" || string(name) == "command" {
			// A patch is no command to Codex, and comes as changed files.
			if line := commandLine(s); !strings.Contains(line, "*** Begin Patch") {
				x.say(Command, "", line)
			}
			return
		}
	}
}

func (x *Reading) say(k Kind, turnID, text string) {
	x.Answered = x.Answered || k != User
	if text = strings.TrimSpace(x.records.Abridge(text)); text == "" && k != User {
		return
	}
	if k == User && x.Opening == "" {
		x.Opening = catalog.Opening(text)
	}
	if turnID == "" {
		turnID = x.turn().ID
	}
	at := x.time()
	x.Used = max(x.Used, at)
	x.Emit(Passage{Kind: k, Offset: x.record.Start, At: at, Turn: turnID, Text: text})
}
