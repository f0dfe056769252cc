package gateway

import (
	"context"
	"crypto/rand"
	"iter"
	"slices"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

var eventHost = event("codexsup.host", (*Client).hearHost)

type hostEvent struct {
	ProgressID string        `json:"progressId"`
	Host       codexsup.Host `json:"host"`
}

type listResult struct {
	// Hosts are those that did not go out in events.
	Hosts []codexsup.Host `json:"hosts"`
}

type listParams struct {
	codexsup.Query
	// ProgressID asks for each host in an event, as soon as it settles.
	ProgressID string `json:"progressId,omitzero"`
}

// eachHost hands progress each host as it settles, if the caller asked for
// that and has a socket to hear it on. It returns those that progress keeps.
func (c *call) eachHost(ctx context.Context, p listParams, progress func(codexsup.Host) (keep bool)) ([]codexsup.Host, error) {
	if len(p.ProgressID) > maxProgressID {
		return nil, codexsup.ErrInvalidArgument.Errorf("a progressId is at most %d bytes", maxProgressID)
	}
	var hosts []codexsup.Host
	for host, err := range c.sup.List(ctx, p.Query) {
		if err != nil {
			return nil, err
		}
		if p.ProgressID == "" || c.socket == nil || progress(host) {
			hosts = append(hosts, host)
		}
	}
	slices.SortFunc(hosts, codexsup.CompareHosts)
	return hosts, nil
}

var listMethod = reading("codexsup.list", func(ctx context.Context, c *call, p listParams) (listResult, error) {
	hosts, err := c.eachHost(ctx, p, func(host codexsup.Host) bool {
		return c.socket.sendEvent(eventHost, &hostEvent{p.ProgressID, host}) != nil
	})
	return listResult{hosts}, err
})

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
