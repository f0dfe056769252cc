package controlui

import (
	"regexp"

	"github.com/codexsup/go-sdk/codexsup"
)

// trouble is a failure in words, with its next step where the UI has one.
type trouble struct {
	Text string
	// Label names a button that posts to Post, or a link to Link.
	Label, Post, Link string
}

// namedThread matches a thread's id in a sentence, and not in a command. Its second group is the short id.
var namedThread = regexp.MustCompile(`\b(thread|descendant) [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{4}([0-9a-f]{8})\b`)

// worded makes a sentence of a failure's message, with threads named as their rows are.
func worded(message string) string { return sentence(namedThread.ReplaceAllString(message, "$1 $2")) }

// explain gives the words of a failure that any caller may see.
func (h *Handler) explain(err error) string {
	if err == nil {
		return ""
	}
	h.opts.Logger.Debug("a call of the Control UI failed", "cause", err)
	return worded(codexsup.AsError(err).Message)
}

func nextStep(err error) *codexsup.Step {
	if err == nil {
		return nil
	}
	return codexsup.AsError(err).Next
}

// troubleOf takes the host of the thread that a step may name.
func troubleOf(text string, next *codexsup.Step, hostID string) trouble {
	if next == nil {
		return trouble{Text: text}
	}
	if next.Action == codexsup.StepListNodes {
		return trouble{Text: text, Label: "See the nodes", Link: "nodes"}
	}
	if next.Target == "" {
		return trouble{Text: text}
	}
	onChat := func(action string, pairs ...string) string {
		return address(action, append(pairs, "key", next.Target)...)
	}
	thread := pick{Ref: codexsup.Ref{HostID: hostID, ThreadID: next.Target}}
	t := map[codexsup.Action]trouble{
		codexsup.StepHistory:       {Label: "Open the Chat", Link: chatAddress(next.Target)},
		codexsup.StepSend:          {Label: "Open the Chat", Link: chatAddress(next.Target)},
		codexsup.StepStop:          {Label: "Stop its turn", Post: onChat("stop")},
		codexsup.StepClose:         {Label: "Close the Chat…", Post: onChat("dialog", "show", "close")},
		codexsup.StepSetFolder:     {Label: "Choose a folder…", Post: onChat("dialog", "show", "folder")},
		codexsup.StepAllowProvider: {Label: "Allow this provider", Post: onChat("patch", "provider", "1")},
		codexsup.StepContinue:      {Label: "Open the thread", Link: threadAddress(hostID, next.Target)},
		codexsup.StepContinueFull:  {Label: "Continue in full", Post: address("continue", "host", hostID, "id", next.Target, "mode", string(codexsup.ContinueFull))},
		codexsup.StepUnarchive:     {Label: "Unarchive it", Post: address("unarchive", "pick", thread.Value())},
		codexsup.StepRescue:        {Label: "Rescue it…", Post: address("rescue", "host", hostID, "id", next.Target)},
	}[next.Action]
	t.Text = text
	return t
}
