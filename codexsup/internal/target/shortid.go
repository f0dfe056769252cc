package target

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/internal/catalog"
	"github.com/codexsup/go-sdk/nodecmd"
)

// expandID finds the one thread whose id ends with the target's short form.
// Archived and hidden threads count, so that a gate can say what is wrong.
func (s *Locator) expandID(ctx context.Context, t Target) (string, error) {
	matches := map[string]bool{}
	consider := func(id string) {
		if strings.HasSuffix(id, t.Thread) && Whole.MatchString(id) {
			matches[id] = true
		}
	}
	var err error
	if t.Home != nil {
		err = eachThreadID(ctx, t.Home, consider)
	} else {
		err = s.eachNodeThreadID(ctx, t, consider)
	}
	switch ids := slices.Sorted(maps.Keys(matches)); {
	case err != nil:
		return "", explain.Native(err, t.Thread)
	case len(ids) == 0:
		return "", api.ErrNotFound.Errorf("no thread's id ends with %s", t.Thread).Then(api.StepListThreads, "")
	case len(ids) > 1:
		return "", api.ErrInvalidArgument.Errorf("%s could mean %s or %s; give the whole id", t.Thread, ids[0], ids[1])
	default:
		return ids[0], nil
	}
}

// eachThreadID goes by the names of the rollouts where it can see them, which
// is a hundred times quicker than paging through Codex's lists.
func eachThreadID(ctx context.Context, h *homes.Home, visit func(id string)) error {
	lease, dir, err := h.ReadFiles(ctx)
	if err != nil {
		return err
	}
	defer lease.Release()
	for _, folder := range []string{catalog.Sessions, catalog.Archive} {
		if dir != "" {
			for file := range catalog.Files(filepath.Join(dir, folder)) {
				visit(file.ID())
			}
			continue
		}
		for thread, err := range catalog.Threads(ctx, lease.Conn, appserver.ListParams{Archived: folder == catalog.Archive}) {
			if err != nil {
				return err
			}
			visit(thread.ID)
		}
	}
	return nil
}

func (s *Locator) eachNodeThreadID(ctx context.Context, t Target, visit func(id string)) error {
	node, err := s.Nodes.Live(t.NodeID, nodecmd.ThreadsList)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, fleet.ReadTimeout)
	defer cancel()
	for page, err := range s.Nodes.Pages(ctx, node, nodecmd.ListParams{AgentID: t.Agent.Name, Limit: nodecmd.MaxRows}) {
		if err != nil {
			return err
		}
		for _, row := range page.Sessions {
			visit(row.ThreadID)
		}
	}
	return nil
}
