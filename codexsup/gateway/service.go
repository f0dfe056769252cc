package gateway

import (
	"context"
	"iter"

	"github.com/codexsup/go-sdk/codexsup"
)

const eventHost = "codexsup.host"

type hostEvent struct {
	ProgressID string        `json:"progressId"`
	Host       codexsup.Host `json:"host"`
}

type listResult struct {
	// Hosts are those that did not go out in events.
	Hosts []codexsup.Host `json:"hosts"`
}

type transcriptParams struct {
	codexsup.Ref
	codexsup.Page
}

type archiveParams struct {
	codexsup.Ref
	codexsup.ArchiveOptions
}

// The catalog's part of [codexsup.Service].
var (
	listMethod = reading("codexsup.list", func(ctx context.Context, c *call, p listParams) (listResult, error) {
		hosts, err := c.eachHost(ctx, p, func(host codexsup.Host) bool {
			return c.socket.sendEvent(eventHost, &hostEvent{p.ProgressID, host}) != nil
		})
		return listResult{hosts}, err
	})

	watchMethod = reading("codexsup.watch", func(_ context.Context, c *call, q codexsup.Query) (streamRef, error) {
		return openStream(c, func(ctx context.Context) iter.Seq2[codexsup.Change, error] { return c.sup.Watch(ctx, q) }), nil
	})

	transcriptMethod = reading("codexsup.transcript", func(ctx context.Context, c *call, p transcriptParams) (codexsup.Transcript, error) {
		return c.sup.Transcript(ctx, p.Ref, p.Page)
	})

	followMethod = reading("codexsup.follow", func(_ context.Context, c *call, ref codexsup.Ref) (streamRef, error) {
		return openStream(c, func(ctx context.Context) iter.Seq2[codexsup.Event, error] { return c.sup.Follow(ctx, ref) }), nil
	})

	continueMethod = writing("codexsup.continue", func(ctx context.Context, c *call, ref codexsup.Ref) (codexsup.Chat, error) {
		return c.sup.Continue(ctx, ref)
	})

	archiveMethod = writing("codexsup.archive", func(ctx context.Context, c *call, p archiveParams) (codexsup.Archived, error) {
		return c.sup.Archive(ctx, p.Ref, p.ArchiveOptions)
	})

	diagnoseMethod = reading("codexsup.diagnose", func(ctx context.Context, c *call, ref codexsup.Ref) (codexsup.Diagnosis, error) {
		return c.sup.Diagnose(ctx, ref)
	})
)

type chatsResult struct {
	Chats []codexsup.Chat `json:"chats"`
}

type historyParams struct {
	chatRef
	AfterID string `json:"afterId,omitzero"`
}

type historyResult struct {
	codexsup.History
	// More means that later messages did not fit.
	More bool `json:"more,omitzero"`
}

type forkParams struct {
	chatRef
	BeforeID string `json:"beforeId"`
}

type patchParams struct {
	chatRef
	codexsup.ChatPatch
}

// The Chats' part of [codexsup.Service].
var (
	chatsMethod = reading("codexsup.chats", func(ctx context.Context, c *call, _ none) (chatsResult, error) {
		chats, err := c.sup.Chats(ctx)
		return chatsResult{chats}, err
	})

	historyMethod = reading("codexsup.history", func(ctx context.Context, c *call, p historyParams) (historyResult, error) {
		history, err := c.sup.History(ctx, p.Key, p.AfterID)
		all := history.Messages
		history.Messages = all[:fitting(len(all), func(i int) codexsup.Message { return all[i] })]
		return historyResult{history, len(history.Messages) < len(all)}, err
	})

	forkMethod = writing("codexsup.fork", func(ctx context.Context, c *call, p forkParams) (codexsup.Chat, error) {
		return c.sup.Fork(ctx, p.Key, p.BeforeID)
	})

	releaseMethod = writing("codexsup.release", func(ctx context.Context, c *call, p chatRef) (codexsup.Handoff, error) {
		return c.sup.Release(ctx, p.Key)
	})

	abandonMethod = writing("codexsup.abandon", func(ctx context.Context, c *call, p chatRef) (done, error) {
		return finished(c.sup.Abandon(ctx, p.Key))
	})

	newChatMethod = writing("codexsup.newChat", func(ctx context.Context, c *call, opts codexsup.ChatOptions) (codexsup.Chat, error) {
		return c.sup.NewChat(ctx, opts)
	})

	patchMethod = writing("codexsup.patch", func(ctx context.Context, c *call, p patchParams) (codexsup.Chat, error) {
		return c.sup.Patch(ctx, p.Key, p.ChatPatch)
	})

	resetMethod = writing("codexsup.reset", func(ctx context.Context, c *call, p chatRef) (done, error) {
		return finished(c.sup.Reset(ctx, p.Key))
	})

	deleteMethod = writing("codexsup.delete", func(ctx context.Context, c *call, p chatRef) (done, error) {
		return finished(c.sup.Delete(ctx, p.Key))
	})
)
