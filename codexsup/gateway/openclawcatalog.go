package gateway

import (
	"cmp"
	"context"
	"errors"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/wire"
	"github.com/codexsup/go-sdk/nodecmd"
)

var eventCatalogHost = event("sessions.catalog.host", nil)

const (
	catalogID     = "codex"
	maxProgressID = 128
)

type catalog struct {
	ID           string `json:"id"`
	Label        string `json:"label"`
	Capabilities struct {
		ContinueSession bool `json:"continueSession"`
		Archive         bool `json:"archive"`
	} `json:"capabilities"`
	Hosts []codexsup.Host     `json:"hosts"`
	Error *codexsup.HostError `json:"error,omitzero"`
}

func catalogOf(hosts ...codexsup.Host) catalog {
	c := catalog{ID: catalogID, Label: "Codex", Hosts: hosts}
	c.Capabilities.ContinueSession, c.Capabilities.Archive = true, true
	return c
}

type catalogListParams struct {
	CatalogID string `json:"catalogId,omitzero"`
	listParams
	// AllowPartialResults lets the reply go without a slow node, whose event follows.
	AllowPartialResults bool `json:"allowPartialResults,omitzero"`
	// MetadataOnly asks for the catalog without its hosts.
	MetadataOnly bool `json:"metadataOnly,omitzero"`
}

type catalogListResult struct {
	Catalogs []catalog `json:"catalogs"`
}

type catalogHostEvent struct {
	ProgressID string  `json:"progressId"`
	Agent      string  `json:"agentId"`
	Catalog    catalog `json:"catalog"`
}

var catalogList = reading("sessions.catalog.list", func(ctx context.Context, c *call, p catalogListParams) (catalogListResult, error) {
	if err := checkCatalog(cmp.Or(p.CatalogID, catalogID)); err != nil {
		return catalogListResult{}, err
	}
	if p.MetadataOnly {
		return catalogListResult{[]catalog{catalogOf()}}, c.sup.Caller().Require(codexsup.ScopeWrite)
	}
	list := c.eachHost
	if p.AllowPartialResults && c.mayBePartial(p.listParams) {
		list = c.promptHosts
	}
	hosts, err := list(ctx, p.listParams, func(host codexsup.Host) bool {
		_ = c.socket.sendEvent(eventCatalogHost, &catalogHostEvent{p.ProgressID, cmp.Or(p.Agent, codexsup.MainAgent), catalogOf(host)}) // only a closed connection fails
		return true
	})
	if errors.Is(err, codexsup.ErrForbidden) {
		return catalogListResult{}, err
	}
	listed := catalogOf(hosts...)
	if err != nil {
		// To OpenClaw this is one catalog of many, whose failure is not the call's.
		failed := codexsup.AsError(err)
		listed.Error = &codexsup.HostError{Code: wire.CatalogError, Message: failed.Message, Reason: failed.Code}
	}
	return catalogListResult{[]catalog{listed}}, nil
})

func checkCatalog(id string) error {
	if id != catalogID {
		return codexsup.ErrInvalidArgument.Errorf("unknown session catalog %.80q; this Gateway has only %q", id, catalogID)
	}
	return nil
}

// locator is how OpenClaw names a thread.
type locator struct {
	CatalogID string `json:"catalogId"`
	codexsup.Ref
	// SourceHomeID adds nothing here, where each home is a host of its own.
	SourceHomeID string `json:"sourceHomeId,omitzero"`
}

func (l locator) catalog() string { return l.CatalogID }

// inCatalog gives a method's failures the shape that OpenClaw's catalogs have.
func inCatalog[P interface{ catalog() string }, R any](serve func(context.Context, *call, P) (R, error)) func(context.Context, *call, P) (R, error) {
	return func(ctx context.Context, c *call, p P) (result R, err error) {
		if err := checkCatalog(p.catalog()); err != nil {
			return result, err
		}
		if result, err = serve(ctx, c, p); err == nil || errors.Is(err, codexsup.ErrForbidden) {
			return result, err
		}
		refusal := failure(err)
		refusal.Code, refusal.Details.Code, refusal.Details.Message = wire.InvalidRequest, wire.CatalogError, refusal.Message
		return result, errors.Join(refusal, err)
	}
}

type catalogReadParams struct {
	locator
	Limit  int    `json:"limit,omitzero"`
	Cursor string `json:"cursor,omitzero"`
}

type catalogReadResult struct {
	HostID   string `json:"hostId"`
	Label    string `json:"label"`
	ThreadID string `json:"threadId"`
	nodecmd.ItemPage
}

var _ = reading("sessions.catalog.read", inCatalog(func(ctx context.Context, c *call, p catalogReadParams) (catalogReadResult, error) {
	result := catalogReadResult{HostID: cmp.Or(p.HostID, codexsup.LocalHost), ThreadID: p.ThreadID}
	var err error
	result.ItemPage, err = nodecmd.ReadItems(nodecmd.PageParams{ThreadID: p.ThreadID, Cursor: p.Cursor, Limit: p.Limit},
		func(cursor string, limit int) (nodecmd.TurnPage, error) {
			page, err := c.sup.Transcript(ctx, p.Ref, codexsup.Page{Cursor: cursor, Limit: limit})
			result.ThreadID = cmp.Or(page.ThreadID, result.ThreadID)
			return nodecmd.TurnPage{Turns: page.Turns, NextCursor: page.NextCursor, BackwardsCursor: page.BackwardsCursor}, err
		})
	if _, known := errors.AsType[*codexsup.Error](err); !known && errors.Is(err, nodecmd.ErrInvalid) {
		return result, errParams(err)
	} else if err != nil {
		return result, err
	}
	result.Label = c.hostLabel(ctx, p.Agent, result.HostID)
	return result, nil
}))

func (c *call) hostLabel(ctx context.Context, agent, hostID string) string {
	for _, node := range c.server.Nodes() {
		if hostID == codexsup.NodeHostPrefix+node.ID {
			return node.Label
		}
	}
	for host, err := range c.sup.List(ctx, codexsup.Query{Agent: agent, HostIDs: []string{hostID}, Limit: 1}) {
		if err == nil {
			return host.Label
		}
	}
	return hostID
}

var catalogContinue = writing("sessions.catalog.continue", inCatalog(func(ctx context.Context, c *call, p locator) (chatRef, error) {
	chat, err := c.sup.Continue(ctx, p.Ref)
	return chatRef{chat.Key}, err
}))

type catalogArchiveParams struct {
	locator
	ConfirmNoOtherRunner bool `json:"confirmNoOtherRunner"`
}

var catalogArchive = writing("sessions.catalog.archive", inCatalog(func(ctx context.Context, c *call, p catalogArchiveParams) (done, error) {
	_, err := c.sup.Archive(ctx, p.Ref, codexsup.ArchiveOptions{ConfirmNoOtherRunner: p.ConfirmNoOtherRunner})
	return finished(err)
}))
