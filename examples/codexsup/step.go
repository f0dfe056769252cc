package main

import (
	"cmp"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

// stepCommands has the command line for each step that the SDK can name. A
// file that adds a command adds its steps from init. CHAT, THREAD and [THREAD]
// stand for the step's target; the last is left out where there is none.
var stepCommands = map[codexsup.Action][]string{
	codexsup.StepListThreads:   {"sessions"},
	codexsup.StepListChats:     {"chats"},
	codexsup.StepListNodes:     {"nodes", "list"},
	codexsup.StepConfirm:       {"archive", "THREAD", "--confirm-no-other-runner"},
	codexsup.StepDiagnose:      {"doctor", "[THREAD]"},
	api.StepTranscript:         {"transcript", "THREAD"},
	codexsup.StepContinue:      {"continue", "THREAD"},
	codexsup.StepUnarchive:     {"unarchive", "THREAD"},
	codexsup.StepHistory:       {"history", "CHAT"},
	codexsup.StepSend:          {"chat", "CHAT"},
	codexsup.StepStop:          {"stop", "CHAT"},
	codexsup.StepClose:         {"close", "CHAT"},
	codexsup.StepSetFolder:     {"continue", "CHAT", "--cwd", "DIR"},
	codexsup.StepAllowProvider: {"continue", "CHAT", "--allow-provider-change"},
}

// stepText returns the command line for a step, or "" if there is none.
func (a *app) stepText(step *codexsup.Step) string {
	if step == nil || stepCommands[step.Action] == nil {
		return ""
	}
	var args []string
	for _, word := range stepCommands[step.Action] {
		target := cmp.Or(step.Target, a.subject.ThreadID)
		switch {
		case word == "CHAT":
			args = append(args, cmp.Or(shortKey(cmp.Or(step.Target, a.subjectChat, target)), word))
		case word == "[THREAD]" && target == "":
		case word == "THREAD", word == "[THREAD]":
			if a.Err.Width > 0 {
				target = codexsup.ShortID(target)
			}
			args = withFlags(append(args, cmp.Or(target, word)), "--host", notLocal(a.subject.HostID), "--agent", notMain(a.subject.Agent))
		default:
			args = append(args, word)
		}
	}
	return a.next(args...)
}

func notLocal(host string) string {
	if host == codexsup.LocalHost {
		return ""
	}
	return host
}

func notMain(agent string) string {
	if agent == codexsup.MainAgent {
		return ""
	}
	return agent
}

func (a *app) showStep(step *codexsup.Step) {
	if text := a.stepText(step); text != "" {
		a.hint("Next: %s", text)
	}
}

func (a *app) showError(out *console.Stream, failure *codexsup.Error) {
	a.Out.EndLine()
	out.Paint(console.Red, "error: ")
	out.Printf("%s\n", failure.Error())
	a.showStep(failure.Next)
}
