package config

import "github.com/codexsup/go-sdk/internal/json5"

// Notify is the command that tells a person when work waits or ends.
type Notify struct {
	// Command is a program and its arguments, or empty for no notification.
	Command []string
	// On has those of "waiting", "failed" and "finished" that it is run for.
	On []string
	// Detail lets the command have transcript text.
	Detail bool
}

func notify(f field) Notify {
	f.only("command", "on", "detail")
	states := []string{"waiting", "failed", "finished"}
	n := Notify{Detail: f.at("detail").isTrue()}
	command := f.at("command")
	if command.value.Is(json5.String) {
		command.fail(`no shell is used, so write the program and its arguments as a list: ["notify-send", "Codex"]`)
	}
	for i, word := range command.elements() {
		if i == 0 {
			n.Command = []string{word.required().command()}
		} else {
			n.Command = append(n.Command, word.verbatim())
		}
	}
	for _, state := range f.at("on").elements() {
		n.On = append(n.On, state.oneOf(states...))
	}
	if n.Command == nil && len(f.value.Members()) > 0 {
		command.warn("there is no command, so nothing is sent")
	}
	if n.Command != nil && !f.at("on").present() {
		n.On = states
	}
	return n
}
