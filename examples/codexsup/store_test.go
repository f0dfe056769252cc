//go:build unix

package main

import (
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/codexsup/go-sdk/internal/verify/pgtest"
)

func init() {
	// postgres starts a server and sets STORE_URL; postgres restart crashes it and starts it again.
	scriptCommands["postgres"] = func(w *world, ts *testscript.TestScript, args []string) {
		if len(args) == 0 {
			server := pgtest.Start(ts.Value("test").(testing.TB))
			databases.Store(w, server)
			w.env = append(w.env, "STORE_URL="+server.URL())
			return
		}
		server, _ := databases.Load(w)
		server.(*pgtest.Server).Crash()
		server.(*pgtest.Server).Resume()
	}
}

var databases sync.Map // *world → *pgtest.Server
