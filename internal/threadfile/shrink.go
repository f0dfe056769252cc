package threadfile

import (
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/textx"
	"github.com/codexsup/go-sdk/rollout"
)

// noImage cannot be decoded, so Codex tells the model that an image is missing.
const noImage = "data:image/png;base64,"

var textMembers = []string{"text", "message", "last_agent_message", "output", "stdout", "stderr", "content", "unified_diff", "result"}

// shrink removes a payload's images, and clips its long texts if that is not enough.
func (s *staging) shrink(r *rollout.Records, payload jsonx.Raw) jsonx.Raw {
	if len(payload) <= clippedText {
		return payload
	}
	shrunk, err := jsonx.RewriteStrings(payload, func(member, text string) string {
		opening := r.Abridge(text)
		switch {
		case len(text) <= clippedText && opening == text:
		case strings.HasPrefix(text, "data:image/"):
			s.images++
			return noImage
		// A summary is the model's only memory of what compaction has replaced.
		case s.plan.clip && slices.Contains(textMembers, member) && r.Record().Kind != kindCompacted:
			s.clipped++
			return textx.Clip(opening, clippedText, "…") + " [cut short]"
		}
		return text
	})
	if err != nil {
		return payload
	}
	return shrunk
}
