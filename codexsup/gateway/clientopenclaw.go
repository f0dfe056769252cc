package gateway

import (
	"cmp"
	"context"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/nodecmd"
)

// foreignList is catalogList as OpenClaw answers it: a row that it has read
// from a rollout file has times with a fraction.
var foreignList = &method[catalogListParams, struct {
	Catalogs []struct {
		catalog
		Hosts []foreignHost `json:"hosts"`
	} `json:"catalogs"`
}]{name: catalogList.name}

type foreignHost struct {
	codexsup.Host
	Sessions []struct {
		codexsup.Session
		CreatedAt nodecmd.Seconds `json:"createdAt"`
		UpdatedAt nodecmd.Seconds `json:"updatedAt"`
		RecencyAt nodecmd.Seconds `json:"recencyAt"`
	} `json:"sessions"`
}

func (f foreignHost) host() codexsup.Host {
	host := f.Host
	host.Sessions = make([]codexsup.Session, len(f.Sessions))
	for i, row := range f.Sessions {
		row.Session.CreatedAt, row.Session.UpdatedAt, row.Session.RecencyAt = int64(row.CreatedAt), int64(row.UpdatedAt), int64(row.RecencyAt)
		host.Sessions[i] = row.Session
	}
	return host
}

func (c *Client) listAtOpenClaw(ctx context.Context, q codexsup.Query) (hosts []codexsup.Host, err error) {
	if q.Cwd != "" || q.Untitled {
		return nil, errNeedsOurs("a list by folder or of untitled threads")
	}
	q.Openings, q.Count, q.Status = false, false, false
	result, err := foreignList.ask(ctx, c, catalogListParams{CatalogID: catalogID, listParams: listParams{Query: q}})
	if err != nil {
		return nil, err
	}
	for _, listed := range result.Catalogs {
		if listed.ID != catalogID {
			continue
		}
		for _, host := range listed.Hosts {
			hosts = append(hosts, host.host())
		}
		if listed.Error != nil {
			err = codexsup.ErrUnavailable.Errorf("%s", listed.Error.Message)
		}
		return hosts, err
	}
	return nil, codexsup.ErrCatalogDisabled.Errorf("the Gateway has no Codex catalog; enable its codex plugin and sessionCatalog")
}

func locate(ref codexsup.Ref) locator {
	ref.HostID = cmp.Or(ref.HostID, codexsup.LocalHost)
	return locator{CatalogID: catalogID, Ref: ref}
}

func (c *Client) archiveAtOpenClaw(ctx context.Context, ref codexsup.Ref, opts codexsup.ArchiveOptions) (codexsup.Archived, error) {
	switch {
	case opts.DryRun:
		return codexsup.Archived{}, errNeedsOurs("a dry run")
	case !opts.ConfirmNoOtherRunner:
		return codexsup.Archived{}, codexsup.ErrConfirmationRequired
	}
	if _, err := catalogArchive.ask(ctx, c, catalogArchiveParams{locate(ref), true}); err != nil {
		return codexsup.Archived{}, err
	}
	return codexsup.Archived{ThreadID: ref.ThreadID}, nil
}
