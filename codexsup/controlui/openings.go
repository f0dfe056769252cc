package controlui

import (
	"sync"

	"github.com/codexsup/go-sdk/codexsup"
)

// keptOpenings is enough for the untitled rows of many pages.
const keptOpenings = 1000

// openings remembers the opening lines that each visitor has been given. Each
// costs a read of its thread, far more than the rest of a page, so an open tab
// reads those of its next page ahead, and the request for that page waits for none.
type openings struct {
	mu    sync.Mutex
	lines map[openingKey]string
}

type openingKey struct{ visitor, host, thread string }

func (o *openings) learn(visitor string, host codexsup.Host) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.lines == nil || len(o.lines) >= keptOpenings {
		o.lines = map[openingKey]string{}
	}
	for _, session := range host.Sessions {
		if session.Opening != "" {
			o.lines[openingKey{visitor, host.HostID, session.ThreadID}] = session.Opening
		}
	}
}

func (o *openings) fill(visitor string, host codexsup.Host) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for i, session := range host.Sessions {
		if session.Name == "" {
			host.Sessions[i].Opening = o.lines[openingKey{visitor, host.HostID, session.ThreadID}]
		}
	}
}

// readAhead learns the openings of the page that follows a host's. If it fails,
// that page's own socket reads them.
func (l *listing) readAhead(after codexsup.Host) {
	query := l.query
	query.HostIDs, query.Cursors = []string{after.HostID}, map[string]string{after.HostID: after.NextCursor}
	for host, err := range l.tab.Service.List(l.ctx, query) {
		if err == nil {
			l.tab.openings.learn(l.tab.Name, host)
		}
	}
}
