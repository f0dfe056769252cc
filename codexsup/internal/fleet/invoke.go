package fleet

import (
	"cmp"
	"context"
	"slices"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/nodecmd"
)

// ReadNode runs one of the three commands that read a node's catalog, for a
// client that speaks them itself. The reply keeps only what package nodecmd
// names. Any other command would get round a Chat's gates, or has paths in it.
func (s *Nodes) ReadNode(ctx context.Context, call api.Invocation) (api.JSON, error) {
	read, known := map[string]func(context.Context, *Nodes, api.Node, api.Invocation) (jsonx.Raw, error){
		nodecmd.ThreadsList:    readNodeRows,
		nodecmd.TurnsList:      readNodePage[nodecmd.TurnPage],
		nodecmd.TranscriptRead: readNodePage[nodecmd.ItemPage],
	}[call.Command]
	if !known {
		return nil, api.ErrForbidden.Errorf("only a node's catalog can be read this way; to run a turn there, continue the thread and send to its Chat")
	}
	node, err := s.Live(call.NodeID, call.Command)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(call.Timeout, ReadTimeout))
	defer cancel()
	return read(ctx, s, node, call)
}

func readNodeRows(ctx context.Context, s *Nodes, node api.Node, call api.Invocation) (jsonx.Raw, error) {
	params, err := nodecmd.Decode[nodecmd.ListParams](call.Params)
	if err != nil {
		return nil, errNodeRequest(err)
	}
	filter := catalog.NewFilter(params.SearchTerm, "")
	if !node.Has(nodecmd.Watch) {
		// An OpenClaw node matches previews, and even its cursor would show that one did.
		params.SearchTerm = ""
	}
	page, err := Ask[nodecmd.ThreadPage](ctx, s, node, call.Command, "", params)
	if err != nil {
		return nil, err
	}
	page.Sessions = slices.DeleteFunc(page.Sessions, func(row nodecmd.Row) bool { return !filter.PicksTitle(row.Name, row.Cwd) })
	return passOn(page)
}

func readNodePage[Reply any](ctx context.Context, s *Nodes, node api.Node, call api.Invocation) (jsonx.Raw, error) {
	params, err := nodecmd.Decode[nodecmd.PageParams](call.Params)
	if err != nil {
		return nil, errNodeRequest(err)
	}
	page, err := Ask[Reply, nodecmd.PageParams](ctx, s, node, call.Command, params.ThreadID, params)
	if err != nil {
		return nil, err
	}
	return passOn[Reply](page)
}

func passOn[Reply any](reply Reply) (jsonx.Raw, error) {
	data, err := nodecmd.Encode[Reply](reply)
	if err != nil {
		return nil, errBadReply(err)
	}
	return data, nil
}
