package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

// joinWords leaves out the empty ones.
func joinWords(separator string, words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), separator)
}

func onNode(chat codexsup.Chat) bool { return strings.HasPrefix(chat.HostID, codexsup.NodeHostPrefix) }

// chatKind is the way in which a Chat carries on from its source, or "" for an ordinary one.
func chatKind(chat codexsup.Chat) string {
	switch {
	case onNode(chat):
		return "on a node"
	case chat.Mode == "" && chat.Locked:
		return "branch"
	}
	return string(chat.Mode)
}

func policyText(p codexsup.Policy) string {
	if p.FullAccess {
		return "full access"
	}
	return joinWords(", ", p.Sandbox, p.Approval)
}

// showFacts says what runs a Chat, and each way in which it differs from its source.
func (a *app) showFacts(out *console.Stream, chat codexsup.Chat) {
	model, policy := chat.Model, policyText(chat.Policy)
	if model != "" && chat.SourceModel != "" && model != chat.SourceModel {
		model += " (its source ran on " + chat.SourceModel + ")"
	}
	if chat.Provider != "" && chat.SourceProvider != "" && chat.Provider != chat.SourceProvider {
		model += " at " + chat.Provider + " (its source was at " + chat.SourceProvider + ")"
	}
	if policy != "" && chat.Policy.Limited && !chat.Policy.FullAccess {
		policy += " (no wider than its source)"
	}
	if line := joinWords(" · ", string(chat.Mode), model, chat.Effort, policy); line != "" {
		out.Paint(console.Dim, "%s\n", console.Line(line))
	}
	if chat.Warning != "" {
		out.Paint(console.Yellow, "%s\n", console.Line(chat.Warning))
	}
	if chat.LeftOut > 0 {
		out.Paint(console.Yellow, "Left out, as too much to carry over: the source's oldest %s.\n", count(chat.LeftOut, "message"))
	}
	if chat.Behind > 0 {
		out.Paint(console.Yellow, "The source has gained %s, which this Chat does not see. For a new Chat that does: %s\n",
			count(chat.Behind, "turn"), a.next("continue", shortKey(chat.Key), "--fresh"))
	}
	if chat.HeldBy != nil {
		out.Paint(console.Yellow, "Its thread is open in %s, process %d.\n", console.Line(cmp.Or(chat.HeldBy.Program, "another program")), chat.HeldBy.PID)
	}
	if chat.Cause != "" {
		out.Paint(console.Red, "It cannot run: %s\n", console.Line(chat.Cause))
		a.showStep(chat.Next)
	}
}
