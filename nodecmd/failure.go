package nodecmd

import "strings"

// The error codes of a codexsup node. An OpenClaw node has only its general
// ones, which do not say whether a prompt ran.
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

// Refused gives the reason in a code that [Refusal] made.
func Refused(code string) (reason string, ok bool) {
	if reason, ok = strings.CutPrefix(code, refusedPrefix); !ok {
		return "", false
	}
	return strings.ToLower(reason), true
}
