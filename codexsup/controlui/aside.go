package controlui

import (
	"slices"
	"time"
)

// keptAsides is the Supervisor's own number of finished turns that it still knows.
const keptAsides = 64

// aside is a side question or a command. A Chat stores neither, so the Handler
// remembers what was asked for as long as it runs.
type aside struct {
	chat, turn, label, text string
	// thread is the one that a side question is about. It leaves the page when the Chat leaves that thread.
	thread string
	// time is in Unix milliseconds, like a message's.
	time int64
}

func (h *Handler) keepAside(asked aside) {
	asked.text, asked.time = excerpt(asked.text), time.Now().UnixMilli()
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.ContainsFunc(h.asides, func(a aside) bool { return a.chat == asked.chat && a.turn == asked.turn }) {
		h.asides = append(h.asides[max(0, len(h.asides)+1-keptAsides):], asked)
	}
}

func (h *Handler) asidesOf(chat, thread string) []aside {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(h.asides), func(a aside) bool { return a.chat != chat || a.thread != "" && a.thread != thread })
}
