package gateway

import (
	"context"
	"crypto/rand"
	"iter"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// maxHosts is more than a list has, so hearing of one never blocks.
const maxHosts = 512

// progress is the hostEvents of one list, still encoded.
type progress chan jsonx.Raw

func (c *Client) hearHost(payload jsonx.Raw) {
	s := jsonx.Scan(payload)
	for name := range s.Members() {
		if string(name) != "progressId" {
			continue
		}
		if hosts, wanted := c.lists.Load(s.Text()); wanted {
			select {
			case hosts.(progress) <- payload:
			default:
			}
		}
		return
	}
}

// List is [codexsup.Supervisor.List].
func (c *Client) List(ctx context.Context, q codexsup.Query) iter.Seq2[codexsup.Host, error] {
	return func(yield func(codexsup.Host, error) bool) {
		var (
			rest []codexsup.Host
			err  error
		)
		if !c.ours {
			rest, err = c.listAtOpenClaw(ctx, q)
		} else if rest, err = c.listAsHostsSettle(ctx, q, yield); err == errStopped {
			return
		}
		for _, host := range rest {
			if !yield(host, nil) {
				return
			}
		}
		if err != nil {
			yield(codexsup.Host{}, err)
		}
	}
}

var errStopped error = codexsup.ErrUnavailable.Errorf("the reader stopped")

// listAsHostsSettle yields the hosts that come in events, and returns the rest.
func (c *Client) listAsHostsSettle(ctx context.Context, q codexsup.Query, yield func(codexsup.Host, error) bool) ([]codexsup.Host, error) {
	id, hosts := rand.Text(), make(progress, maxHosts)
	c.lists.Store(id, hosts)
	defer c.lists.Delete(id)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		result listResult
		err    error
	)
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		result, err = listMethod.ask(ctx, c, listParams{q, id})
	}()
	for {
		var payload jsonx.Raw
		select {
		case payload = <-hosts:
		case <-answered:
			if len(hosts) == 0 {
				return result.Hosts, err
			}
			payload = <-hosts
		}
		var event hostEvent
		if err := jsonx.Unmarshal(payload, &event); err != nil {
			return nil, errUnreadable(err)
		}
		if !yield(event.Host, nil) {
			return nil, errStopped
		}
	}
}

func errUnreadable(cause error) error {
	return codexsup.ErrUnsupportedVersion.Errorf("the Gateway's reply cannot be read (%v); use the same version on both sides", cause)
}

// Continue is [codexsup.Supervisor.Continue]. OpenClaw's Gateway gives only the Chat's Key.
func (c *Client) Continue(ctx context.Context, ref codexsup.Ref) (codexsup.Chat, error) {
	if c.ours {
		return continueMethod.ask(ctx, c, ref)
	}
	chat, err := catalogContinue.ask(ctx, c, locate(ref))
	return codexsup.Chat{Key: chat.Key}, err
}

// Archive is [codexsup.Supervisor.Archive]. OpenClaw's Gateway has no dry run,
// and names no descendants.
func (c *Client) Archive(ctx context.Context, ref codexsup.Ref, opts codexsup.ArchiveOptions) (codexsup.Archived, error) {
	if !c.ours {
		return c.archiveAtOpenClaw(ctx, ref, opts)
	}
	return archiveMethod.ask(ctx, c, archiveParams{ref, opts})
}

// Transcript is [codexsup.Supervisor.Transcript].
func (c *Client) Transcript(ctx context.Context, ref codexsup.Ref, page codexsup.Page) (codexsup.Transcript, error) {
	return transcriptMethod.ask(ctx, c, transcriptParams{ref, page})
}

// Diagnose is [codexsup.Supervisor.Diagnose].
func (c *Client) Diagnose(ctx context.Context, ref codexsup.Ref) (codexsup.Diagnosis, error) {
	return diagnoseMethod.ask(ctx, c, ref)
}

// Watch is [codexsup.Supervisor.Watch]. It fails if the connection ends.
func (c *Client) Watch(ctx context.Context, q codexsup.Query) iter.Seq2[codexsup.Change, error] {
	return follow[codexsup.Change](ctx, c, watchMethod, q)
}

// Follow is [codexsup.Supervisor.Follow]. It fails if the connection ends.
func (c *Client) Follow(ctx context.Context, ref codexsup.Ref) iter.Seq2[codexsup.Event, error] {
	return follow[codexsup.Event](ctx, c, followMethod, ref)
}
