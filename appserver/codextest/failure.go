package codextest

import (
	"fmt"
	"net/http"
	"time"
)

// Fail fails the turn with an HTTP error. Only a [Hold] may come before it.
func Fail(reason string) Reply {
	return replyOf(func(s *stream) {
		http.Error(s.w, reason, http.StatusBadRequest)
		s.ended = true
	})
}

// DropStream ends the response before it is complete, which fails the turn.
func DropStream() Reply { return replyOf(func(s *stream) { s.ended = true }) }

// BreakAfter streams the start of a message and then ends the response, which fails the turn.
func BreakAfter(text string) Reply {
	return message([]string{text, ""}, func(s *stream, delta int) { s.ended = s.ended || delta == 1 })
}

// OutOfQuota fails the turn with HTTP 429, as when the account's usage limit is reached.
func OutOfQuota(resets time.Time) Reply {
	return replyOf(func(s *stream) {
		body := fmt.Sprintf(`{"error":{"type":"usage_limit_reached","resets_at":%d}}`, resets.Unix())
		http.Error(s.w, body, http.StatusTooManyRequests)
		s.ended = true
	}).WithLimit(100, 5*time.Hour, resets)
}
