package browse

import (
	"context"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/internal/textx"
)

const (
	// maxOpening is in bytes.
	maxOpening     = 160
	openingReaders = 8
)

// addOpenings gives each untitled row the start of its first prompt. A thread
// that cannot be read goes without.
func addOpenings(ctx context.Context, h *homes.Home, sessions []api.Session) {
	lease, err := h.Read(ctx)
	if err != nil {
		return
	}
	defer lease.Release()
	var reading errgroup.Group
	reading.SetLimit(openingReaders)
	for i := range sessions {
		if session := &sessions[i]; session.Name == "" {
			reading.Go(func() error {
				thread, err := lease.ReadThread(ctx, session.ThreadID)
				session.Opening = opening(thread.Preview)
				return err
			})
		}
	}
	if err := reading.Wait(); err != nil {
		h.Options.Logger.Warn("cannot read a thread's opening", "cause", err)
	}
}

// opening is the first line that has any text, made short.
func opening(prompt string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(prompt), "\n")
	words := strings.FieldsFunc(textx.Clip(line, maxOpening, "…"), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return strings.Clone(strings.Join(words, " "))
}
