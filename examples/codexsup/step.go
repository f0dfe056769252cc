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
// TARGET is the Chat or thread that the command line named.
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
	return a.next(a.wordsFor(stepCommands[step.Action], step.Target)...)
}

// onSubject is the command line for another command on what this one named.
func (a *app) onSubject(command string, more ...string) string {
	return a.next(append(a.wordsFor([]string{command, "TARGET"}, ""), more...)...)
}

func (a *app) wordsFor(pattern []string, target string) (args []string) {
	thread := cmp.Or(target, a.subject.ThreadID)
	for _, word := range pattern {
		switch {
		case word == "CHAT", word == "TARGET" && a.subjectChat != "":
			args = append(args, cmp.Or(shortKey(cmp.Or(target, a.subjectChat, thread)), word))
		case word == "[THREAD]" && thread == "":
			args = withFlags(args, "--host", notLocal(a.subject.HostID))
		case word == "THREAD", word == "[THREAD]", word == "TARGET":
			if a.Err.Width > 0 {
				thread = codexsup.ShortID(thread)
			}
			args = withFlags(append(args, cmp.Or(thread, word)), "--host", notLocal(a.subject.HostID), "--agent", notMain(a.subject.Agent))
		default:
			args = append(args, word)
		}
	}
	return args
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
	text := failure.Error()
	if out.Width > 0 {
		text = longKey.ReplaceAllStringFunc(text, shortKey)
	}
	out.Printf("%s\n", text)
	a.showStep(failure.Next)
}
