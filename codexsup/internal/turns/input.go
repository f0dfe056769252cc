package turns

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
)

const maxIdempotencyKey = 256

// CheckInput refuses what no turn could take, and fills in the idempotency key
// and what is known of each image.
func CheckInput(caller api.Caller, in *api.Input) error {
	switch err := caller.Require(api.ScopeWrite); {
	case err != nil:
		return err
	case len(in.Text) > api.MaxInput && utf8.RuneCountInString(in.Text) > api.MaxInput:
		return api.ErrTooLarge.Errorf("the message is over %d characters, which is Codex's limit; put it in a file and name that", api.MaxInput)
	case strings.TrimSpace(in.Text) == "" && len(in.Images) == 0:
		return api.ErrInvalidArgument.Errorf("the message is empty")
	case len(in.IdempotencyKey) > maxIdempotencyKey || !utf8.ValidString(in.IdempotencyKey) || strings.ContainsRune(in.IdempotencyKey, 0):
		return api.ErrInvalidArgument.Errorf("an idempotency key is at most %d bytes of UTF-8, with no NUL", maxIdempotencyKey)
	case in.Steer && in.Queue:
		return api.ErrInvalidArgument.Errorf("a message either steers the running turn or is queued after it")
	}
	in.Text = strings.ToValidUTF8(in.Text, "\uFFFD")
	in.IdempotencyKey = cmp.Or(in.IdempotencyKey, records.RandomID())
	return checkImages(in)
}

// checkImages goes by their bytes. Codex would answer a bad one with a note to
// the model, and no word to its sender.
func checkImages(in *api.Input) error {
	if len(in.Images) > api.MaxImages {
		return api.ErrTooLarge.Errorf("a message has at most %d images", api.MaxImages)
	}
	in.Images = slices.Clone(in.Images)
	size := 0
	for i := range in.Images {
		image := &in.Images[i]
		if size += len(image.Data); size > api.MaxImageBytes {
			return api.ErrTooLarge.Errorf("a message's images are at most %d MiB together; scale them down", api.MaxImageBytes>>20)
		}
		image.Type, image.ID = http.DetectContentType(image.Data), records.Digest(string(image.Data))[:32]
		if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, image.Type) {
			return api.ErrInvalidArgument.Errorf("image %d is not a PNG, JPEG, GIF or WebP picture", i+1)
		}
	}
	return nil
}

// DataURLs gives images in the form in which Codex takes them.
func DataURLs(images []api.Image) (urls []string) {
	for _, image := range images {
		urls = append(urls, "data:"+image.Type+";base64,"+base64.StdEncoding.EncodeToString(image.Data))
	}
	return urls
}
