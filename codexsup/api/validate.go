package api

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/appserver"
)

// SettingError is a mistake in [Settings].
type SettingError struct {
	// Key is the setting as the configuration file names it, such as "appServer.url".
	Key     string
	Problem string
}

func (e *SettingError) Error() string { return e.Key + ": " + e.Problem }

// PlainName is safe as a folder's name and as part of a Chat's key.
var PlainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// Validate returns a [*SettingError] for the first mistake, or nil.
func (s Settings) Validate() error {
	mistake := func(key, format string, args ...any) error {
		return &SettingError{Key: key, Problem: fmt.Sprintf(format, args...)}
	}
	server := s.AppServer
	for _, choice := range []struct {
		key, value string
		allowed    []string
	}{
		{"appServer.transport", string(server.Transport), []string{"stdio", "unix", "websocket"}},
		{"appServer.homeScope", string(server.HomeScope), []string{"user", "agent"}},
		{"appServer.approvalPolicy", server.ApprovalPolicy, []string{"untrusted", "on-request", "never"}},
		{"appServer.approvalsReviewer", server.Reviewer, []string{"user", "auto_review"}},
		{"appServer.sandbox", server.Sandbox, []string{appserver.SandboxReadOnly, appserver.SandboxWorkspaceWrite, appserver.SandboxFullAccess}},
	} {
		if choice.value != "" && !slices.Contains(choice.allowed, choice.value) {
			return mistake(choice.key, "%q is none of %s", choice.value, strings.Join(choice.allowed, ", "))
		}
	}
	switch transport := server.ActualTransport(); {
	case transport == appserver.WebSocket && server.HomeScope == UserHome:
		return mistake("appServer.homeScope", `a WebSocket server has a home of its own; use "agent" or leave it out`)
	case transport == appserver.Unix && server.HomeScope == AgentHome:
		return mistake("appServer.homeScope", `a Unix socket server uses the user's home; use "user" or leave it out`)
	case transport == appserver.WebSocket && !strings.HasPrefix(server.URL, "ws://") && !strings.HasPrefix(server.URL, "wss://"):
		return mistake("appServer.url", "the websocket transport needs a ws:// or wss:// URL")
	case transport == appserver.Unix && server.URL != "" && !strings.HasPrefix(server.URL, "unix://"):
		return mistake("appServer.url", "the unix transport needs a unix:// URL")
	case transport != appserver.Stdio && len(s.Homes) > 0:
		return mistake("sessionCatalog.homes", "more homes need the stdio transport")
	}
	for i, e := range s.Endpoints {
		if e.ID == "" || slices.ContainsFunc(s.Endpoints[:i], func(other Endpoint) bool { return other.ID == e.ID }) {
			return mistake("supervision.endpoints", "endpoint %d needs an id of its own", i+1)
		}
	}
	for _, agent := range s.Agents {
		if !PlainName.MatchString(agent) {
			return mistake("agents", "the name %q is not letters, digits, '.', '_' and '-'", agent)
		}
	}
	return nil
}

func (a AppServer) ActualTransport() appserver.Transport { return cmp.Or(a.Transport, appserver.Stdio) }

// SupervisionScope is the home scope of the supervision connection.
func (a AppServer) SupervisionScope() HomeScope {
	if a.ActualTransport() == appserver.WebSocket {
		return AgentHome
	}
	return cmp.Or(a.HomeScope, UserHome)
}
