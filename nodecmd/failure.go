package nodecmd

import (
	"strings"
	"unicode"
)

// The error codes of a codexsup node, beside those of [Refusal].
const (
	// CodeTurnFailed means that the prompt reached the thread, and its turn failed.
	CodeTurnFailed = "TURN_FAILED"
	// CodeUncertain means that the prompt may have reached the thread.
	CodeUncertain = "UNCERTAIN"

	refusedPrefix = "REFUSED_"
)

// Refusal is the error code with which a node promises that a command changed
// nothing. reason is a codexsup error code, such as "not_found".
func Refusal(reason string) string { return refusedPrefix + strings.ToUpper(reason) }

// Reason gives the codexsup error code that a codexsup node's code stands for.
func Reason(code string) (reason string, ok bool) {
	reason, ok = strings.CutPrefix(code, refusedPrefix)
	return strings.ToLower(reason), ok || code == CodeTurnFailed || code == CodeUncertain
}

// Refused reports whether a node's error proves that its command on a thread
// changed nothing, and gives the reason as a codexsup error code.
//
// An OpenClaw node has one code for every failure, so only the few messages
// that cannot follow a turn count.
func Refused(code, message, thread string) (reason string, ok bool) {
	if reason, ok = strings.CutPrefix(code, refusedPrefix); ok {
		return strings.ToLower(reason), true
	}
	switch {
	case code == "NODE_NOT_READY", code == "UNAVAILABLE" && message == "command not supported":
		return "unavailable", true
	case message == "Error: Codex CLI session "+thread+" already has an active resume turn.":
		return "thread_active", true
	case heldByAnother(message, thread):
		return "held_elsewhere", true
	}
	return "", false
}

// OtherHome is the message with which a codexsup node refuses a sourceHomeId.
const OtherHome = "the node now offers another Codex home than the one that has this thread; start it on that home again, or close the Chat and continue the thread afresh"

const oversizedTurn = "one turn is too large for a reply; the cursor past it is: "

// OversizedTurn is the message with which a node refuses a [TurnsList] whose
// first turn fits no reply. An error has no other place for the cursor, which
// is empty after the oldest turn.
func OversizedTurn(past string) string { return oversizedTurn + past }

// CursorPast reads an [OversizedTurn]. It takes only a cursor that is safe
// between a shell's single quotes, since people are told to paste it.
func CursorPast(message string) (past string, ok bool) {
	past, ok = strings.CutPrefix(message, oversizedTurn)
	if !ok || len(past) > maxCursor || strings.ContainsFunc(past, func(r rune) bool { return r == '\'' || !unicode.IsPrint(r) }) {
		return "", false
	}
	return past, true
}

// heldByAnother reads the standard error of `codex exec resume`. Once a turn
// starts, that has a banner and then the turn's text, which could say anything.
// A long one may have lost its banner.
func heldByAnother(stderr, thread string) bool {
	return len(stderr) < 8<<10 && !strings.Contains(stderr, "session id: ") &&
		strings.Contains(stderr, "thread/resume failed: thread "+thread+" already has an active writer")
}
