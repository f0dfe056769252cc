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
	// time is in Unix milliseconds, like a message's.
	time int64
}

func (h *Handler) keepAside(chat, turn, label, text string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.ContainsFunc(h.asides, func(a aside) bool { return a.chat == chat && a.turn == turn }) {
		h.asides = append(h.asides[max(0, len(h.asides)+1-keptAsides):], aside{chat, turn, label, excerpt(text), time.Now().UnixMilli()})
	}
}

func (h *Handler) asidesOf(chat string) []aside {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(h.asides), func(a aside) bool { return a.chat != chat })
}
