package codexsup

import (
	"cmp"
	"context"
	"slices"

	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/nodecmd"
)

// ReadNode runs one of the three commands that read a node's catalog, for a
// client that speaks them itself. It has the gates of [Supervisor.List], and the
// reply keeps only what package nodecmd names. The call's Progress and Input
// are not used.
//
// Any other command is [ErrForbidden]: it would get round a Chat's gates, or
// its reply has paths in it.
func (s *Supervisor) ReadNode(ctx context.Context, call Invocation) (JSON, error) {
	if _, err := s.openCatalog(""); err != nil {
		return nil, err
	}
	read, known := map[string]func(context.Context, *Supervisor, Node, Invocation) (jsonx.Raw, error){
		nodecmd.ThreadsList:    readNodeRows,
		nodecmd.TurnsList:      readNodePage[nodecmd.TurnPage],
		nodecmd.TranscriptRead: readNodePage[nodecmd.ItemPage],
	}[call.Command]
	if !known {
		return nil, ErrForbidden.Errorf("only a node's catalog can be read this way; to run a turn there, continue the thread and send to its Chat")
	}
	node, err := s.liveNode(call.NodeID, call.Command)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(call.Timeout, nodeReadTimeout))
	defer cancel()
	return read(ctx, s, node, call)
}

func readNodeRows(ctx context.Context, s *Supervisor, node Node, call Invocation) (jsonx.Raw, error) {
	params, err := nodecmd.Decode[nodecmd.ListParams](call.Params)
	if err != nil {
		return nil, errNodeRequest(err)
	}
	filter := catalog.NewFilter(params.SearchTerm, "")
	if !node.has(nodecmd.Watch) {
		// An OpenClaw node matches previews, and even its cursor would show that one did.
		params.SearchTerm = ""
	}
	page, err := askNode[nodecmd.ThreadPage](ctx, s, node, call.Command, "", params)
	if err != nil {
		return nil, err
	}
	page.Sessions = slices.DeleteFunc(page.Sessions, func(row nodecmd.Row) bool { return !filter.PicksTitle(row.Name, row.Cwd) })
	return passOn(page)
}

func readNodePage[Reply any, R nodecmd.Message[Reply]](ctx context.Context, s *Supervisor, node Node, call Invocation) (jsonx.Raw, error) {
	params, err := nodecmd.Decode[nodecmd.PageParams](call.Params)
	if err != nil {
		return nil, errNodeRequest(err)
	}
	page, err := askNode[Reply, nodecmd.PageParams, R](ctx, s, node, call.Command, params.ThreadID, params)
	if err != nil {
		return nil, err
	}
	return passOn[Reply, R](page)
}

func passOn[Reply any, R nodecmd.Message[Reply]](reply Reply) (jsonx.Raw, error) {
	data, err := nodecmd.Encode[Reply, R](reply)
	if err != nil {
		return nil, errBadReply(err)
	}
	return data, nil
}
