package records

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/model"
)

// ChatKey is the key of an agent's Chat.
func ChatKey(agent, name string) string { return "agent:" + agent + ":" + name }

// BranchKey is OpenClaw's key for the Chat of a source. That it follows from
// the source is what makes Continue give one Chat.
func BranchKey(agent string, route model.Route, thread string) string {
	kind := "supervision"
	if route.Remote() {
		kind = "node-session"
	}
	return ChatKey(agent, "harness:codex:"+kind+":"+Digest(`["`+route.Host+`","`+thread+`"]`))
}

// RandomID is 16 letters and digits that nobody can guess.
func RandomID() string { return strings.ToLower(rand.Text()[:16]) }

// Digest is the text's SHA-256, in hexadecimal.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// MessageID is a stored message's id as callers see it.
func MessageID(id int64) string { return "m" + strconv.FormatInt(id, 10) }

// ParseMessageID gives 0, which no message has, for anything but an id.
func ParseMessageID(id string) int64 {
	n, _ := strconv.ParseInt(strings.TrimPrefix(id, "m"), 10, 64)
	return max(n, 0)
}

// maxLabel bounds a title and a model's name, in bytes.
const maxLabel = 2000

// CheckLabels refuses a title or model name that is too long. Nil is no label.
func CheckLabels(labels ...*string) error {
	for _, label := range labels {
		if label != nil && len(*label) > maxLabel {
			return api.ErrInvalidArgument.Errorf("a title or model name is at most %d bytes", maxLabel)
		}
	}
	return nil
}
