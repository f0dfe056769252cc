package codextest

import (
	"strconv"
	"time"
)

// WithUsage returns r with a count of the tokens that it took. The cached ones are part of input.
func (r Reply) WithUsage(input, cached, output int) Reply {
	spent := usage{Input: input, Output: output, Total: input + output}
	spent.Details.Cached = cached
	return r.Then(replyOf(func(s *stream) { s.usage = &spent }))
}

// WithLimit returns r with the headers that say how much of the account's limit is used.
func (r Reply) WithLimit(usedPercent int, window time.Duration, resets time.Time) Reply {
	return replyOf(func(s *stream) {
		header := s.w.Header()
		header.Set("X-Codex-Primary-Used-Percent", strconv.Itoa(usedPercent))
		header.Set("X-Codex-Primary-Window-Minutes", strconv.Itoa(int(window.Minutes())))
		header.Set("X-Codex-Primary-Reset-At", strconv.FormatInt(resets.Unix(), 10))
	}).Then(r)
}
