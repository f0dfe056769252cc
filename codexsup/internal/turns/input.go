package turns

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
)

const maxIdempotencyKey = 256

// CheckInput refuses what no turn could take, and fills in the idempotency key.
func CheckInput(caller api.Caller, in *api.Input) error {
	switch err := caller.Require(api.ScopeWrite); {
	case err != nil:
		return err
	case len(in.Text) > api.MaxInput && utf8.RuneCountInString(in.Text) > api.MaxInput:
		return api.ErrTooLarge.Errorf("the message is over %d characters, which is Codex's limit; put it in a file and name that", api.MaxInput)
	case strings.TrimSpace(in.Text) == "":
		return api.ErrInvalidArgument.Errorf("the message is empty")
	case len(in.IdempotencyKey) > maxIdempotencyKey || !utf8.ValidString(in.IdempotencyKey):
		return api.ErrInvalidArgument.Errorf("an idempotency key is at most %d bytes of UTF-8", maxIdempotencyKey)
	}
	in.Text = strings.ToValidUTF8(in.Text, "\uFFFD")
	in.IdempotencyKey = cmp.Or(in.IdempotencyKey, records.RandomID())
	return nil
}
