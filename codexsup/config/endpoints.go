package config

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/json5"
)

const endpointsVariable = "OPENCLAW_CODEX_SUPERVISOR_ENDPOINTS"

var (
	notInID     = regexp.MustCompile(`[^A-Za-z0-9_.:-]`)
	endpointURL = regexp.MustCompile(`^(ws|wss|unix)://`)
)

func endpoints(list field) []codexsup.Endpoint {
	var all []codexsup.Endpoint
	taken := map[string]bool{}
	add := func(f field, index int, e codexsup.Endpoint) {
		e.ID = cmp.Or(notInID.ReplaceAllString(e.ID, "-"), fmt.Sprint("endpoint-", index+1))
		if taken[e.ID] {
			f.fail("two endpoints have the id %q; give each its own", e.ID)
		}
		taken[e.ID] = true
		all = append(all, e)
	}
	if text := strings.TrimSpace(os.Getenv(endpointsVariable)); len(list.elements()) == 0 && text != "" {
		list = field{reader: list.reader, key: endpointsVariable}
		if holdsCredential(text) {
			list.reader.secretVariables = append(list.reader.secretVariables, endpointsVariable)
		}
		if !strings.HasPrefix(text, "[") {
			for i, item := range strings.Split(text, ",") {
				if e, ok := listedEndpoint(strings.TrimSpace(item)); ok {
					add(list, i, e)
				} else if strings.TrimSpace(item) != "" {
					list.warn("item %d is skipped, since it is not `local`, a URL or `id=URL`", i+1)
				}
			}
		} else if doc, err := json5.Parse("", text); err == nil {
			list.value = doc.Root
		} else {
			list.fail("not a JSON array: %s", strings.TrimPrefix(err.Error(), ":"))
		}
	}
	for i, f := range list.elements() {
		add(f, i, endpoint(f))
	}
	return all
}

func endpoint(f field) codexsup.Endpoint {
	e := codexsup.Endpoint{ID: f.at("id").text(), Label: f.at("label").text()}
	if !f.at("id").present() {
		e.ID = e.Label
	}
	url := f.at("url")
	if f.at("transport").oneOf("stdio-proxy", "websocket") == "websocket" {
		f.only("id", "label", "transport", "url", "authTokenEnv")
		e.URL, e.AuthTokenEnv = url.required().address(), f.at("authTokenEnv").text()
		// A URL that waits for a variable fails alone, when it is used.
		if !endpointURL.MatchString(e.URL) && !variable.MatchString(e.URL) {
			url.fail("expected a ws://, wss:// or unix:// URL")
		}
		return e
	}
	if url.present() {
		url.fail(`an endpoint with a URL needs transport: "websocket"`)
	}
	f.only("id", "label", "transport", "command", "args", "cwd")
	e.Command, e.Cwd = f.at("command").command(), f.at("cwd").path()
	for _, arg := range f.at("args").elements() {
		e.Args = append(e.Args, arg.verbatim())
	}
	return e
}

// listedEndpoint reads one item of the variable's comma list.
func listedEndpoint(item string) (codexsup.Endpoint, bool) {
	switch {
	case item == "local", item == "proxy", item == "stdio":
		return codexsup.Endpoint{ID: "local", Label: "local Codex app-server"}, true
	case endpointURL.MatchString(item):
		return codexsup.Endpoint{URL: item}, true
	}
	id, url, _ := strings.Cut(item, "=")
	return codexsup.Endpoint{ID: strings.TrimSpace(id), URL: url}, endpointURL.MatchString(url)
}
