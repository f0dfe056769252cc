package main

import (
	"net/http"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/controlui"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupServing, 20, "link", "Print a new sign-in link for the web UI.", &linkCommand{})
}

const uiPath = "/ui/"

// routes gives the Gateway every path but the UI's, and sends a browser to the UI.
func routes(gateway, ui http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle(uiPath, ui)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && r.URL.Path == "/" && r.Header.Get("Upgrade") == "" {
			http.Redirect(w, r, uiPath, http.StatusFound)
			return
		}
		gateway.ServeHTTP(w, r)
	})
	return mux
}

type linkCommand struct{}

type linkResult struct {
	UIURL string `json:"uiUrl"`
}

func (linkCommand) Run(a *app) error {
	if a.URL != "" {
		return usage("only the Gateway's owner can make a link; run this on its machine, without --url")
	}
	here, err := a.locations()
	if err != nil {
		return err
	}
	serve, running := findBeacon(here.stateDir)
	if !running {
		return codexsup.ErrUnavailable.Errorf("no serve is running on %s; start one with `codexsup serve`", here.stateDir)
	}
	link, err := controlui.Link(here.stateDir, serve.UI)
	if err != nil {
		return err
	}
	return a.print(linkResult{link}, func() { a.Out.Paint(console.Bold, "%s\n", link) })
}
