package codexsup

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/catalog"
)

// ShortID is the end of a thread id, which is its random part. A [Ref] takes
// it for the whole id, unless it could mean two threads.
func ShortID(threadID string) string {
	return threadID[max(0, len(threadID)-shortIDLength):]
}

const shortIDLength = 8

// expandID finds the one thread whose id ends with the target's short form.
// Archived and hidden threads count, so that a gate can say what is wrong.
func (s *Supervisor) expandID(ctx context.Context, t target) (string, error) {
	matches := map[string]bool{}
	consider := func(id string) {
		if strings.HasSuffix(id, t.thread) && wholeThreadID.MatchString(id) {
			matches[id] = true
		}
	}
	var err error
	if t.home != nil {
		err = t.home.eachThreadID(ctx, consider)
	} else {
		err = s.eachNodeThreadID(ctx, t, consider)
	}
	switch ids := slices.Sorted(maps.Keys(matches)); {
	case err != nil:
		return "", nativeError(err, t.thread)
	case len(ids) == 0:
		return "", ErrNotFound.Errorf("no thread's id ends with %s; `codexsup sessions` lists the threads", t.thread)
	case len(ids) > 1:
		return "", ErrInvalidArgument.Errorf("%s could mean %s or %s; give the whole id", t.thread, ids[0], ids[1])
	default:
		return ids[0], nil
	}
}

// eachThreadID goes by the names of the rollouts where it can see them, which
// is a hundred times quicker than paging through Codex's lists.
func (h *home) eachThreadID(ctx context.Context, visit func(id string)) error {
	lease, dir, err := h.readFiles(ctx)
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

func (s *Supervisor) eachNodeThreadID(ctx context.Context, t target, visit func(id string)) error {
	failed := error(ErrNotFound.Errorf("there is no host %.300q; `codexsup sessions` lists the hosts", t.hostID))
	for host, err := range All(ctx, s, Query{Agent: t.agent.name, HostIDs: []string{t.hostID}}) {
		if failed = errors.Join(err, host.Err()); failed != nil {
			break
		}
		for _, session := range host.Sessions {
			visit(session.ThreadID)
		}
	}
	return failed
}
