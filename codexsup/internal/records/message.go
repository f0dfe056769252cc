package records

import (
	"slices"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/store"
)

// ImageKind is the kind of the notes that hold the bytes of a Chat's images.
const ImageKind = "image"

// Keys and Emptied hold the idempotency keys that no message of a Chat has: those
// of its newest commands and side questions, and those of the messages that a
// reset has removed.
var (
	Keys    = store.Notes[SpentKey]{Kind: "key"}
	Emptied = store.Notes[SpentKey]{Kind: "emptied"}
)

// SpentKey is what a key was used for.
type SpentKey struct {
	// Digest is that of the input.
	Digest string
	// Done is the last event of its turn, once that is known.
	Done *api.Event
}

// Spent looks a key up among both.
func Spent(r store.Reader, chat, send string) (SpentKey, bool, error) {
	if spent, found, err := Keys.Get(r, chat, send); found || err != nil {
		return spent, found, err
	}
	return Emptied.Get(r, chat, send)
}

// DigestOf tells one input from another.
func DigestOf(text string, images []api.Image) string {
	for _, image := range images {
		text += "\x00" + image.ID
	}
	return Digest(text)
}

// InputOf returns a stored message as it was sent.
func InputOf(r store.Reader, chat, send string) (api.Input, error) {
	m, err := r.MessageBySend(chat, send)
	in := api.Input{Text: m.Text, IdempotencyKey: send, Images: slices.Clone(m.Images)}
	for i := 0; i < len(in.Images) && err == nil; i++ {
		in.Images[i].Data, err = r.Note(chat, ImageKind, in.Images[i].ID)
	}
	return in, err
}

// BranchOf returns the newest of an agent's Chats that was continued from the
// thread, among the Chats that use it.
func BranchOf(users []store.Chat, agent, thread string) (newest store.Chat, found bool) {
	for _, chat := range users {
		if chat.Agent == agent && chat.Source == thread && chat.Parent == "" && (!found || chat.CreatedAt > newest.CreatedAt) {
			newest, found = chat, true
		}
	}
	return newest, found
}
