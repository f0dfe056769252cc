package config

import (
	"cmp"
	"math"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/json5"
)

const serverVariable = "OPENCLAW_CODEX_APP_SERVER_"

func appServer(f field) codexsup.AppServer {
	f.only("transport", "homeScope", "command", "args", "clearEnv", "url", "authToken", "headers",
		"requestTimeoutMs", "mode", "approvalPolicy", "sandbox", "approvalsReviewer",
		// OpenClaw's own harness reads the rest.
		"codeModeOnly", "cyberFailover", "defaultWorkspaceDir", "experimental",
		"loopDetectionPreToolUseRelay", "networkProxy", "remoteWorkspaceRoot", "serviceTier")
	command := f.at("command")
	if os.Getenv("CODEX_BIN") == "" {
		command = command.orVariable(serverVariable + "BIN")
	}
	s := codexsup.AppServer{
		Transport:      appserver.Transport(f.at("transport").text()),
		HomeScope:      codexsup.HomeScope(f.at("homeScope").text()),
		Command:        command.command(),
		Args:           arguments(f.at("args").orVariable(serverVariable + "ARGS")),
		ClearEnv:       f.at("clearEnv").texts(),
		URL:            f.at("url").address(),
		RequestTimeout: time.Duration(f.at("requestTimeoutMs").integer(1, math.MaxInt32)) * time.Millisecond,
	}
	s.ApprovalPolicy, s.Sandbox = policy(f)
	if s.Reviewer = f.at("approvalsReviewer").text(); s.Reviewer == "guardian_subagent" {
		s.Reviewer = "auto_review" // its present name
	}

	overStdio := cmp.Or(s.Transport, "stdio") == "stdio"
	if overStdio && s.URL != "" {
		f.at("url").warn(`the stdio transport uses no URL; set transport to "unix" or "websocket"`)
	}
	credential := func(f field) string {
		secret, err := f.secret()
		if err != nil && !overStdio {
			f.fail("%v", err)
		}
		return secret
	}
	s.AuthToken = credential(f.at("authToken"))
	for _, header := range f.at("headers").members() {
		if s.Headers == nil {
			s.Headers = map[string]string{}
		}
		s.Headers[header.value.Key] = credential(header)
	}
	return s
}

// policy lets a mode fill in what is not set by name.
func policy(f field) (approval, sandbox string) {
	approval = f.at("approvalPolicy").orVariable(serverVariable+"APPROVAL_POLICY").oneOf("never", "on-request", "on-failure", "untrusted")
	sandbox = f.at("sandbox").orVariable(serverVariable+"SANDBOX").oneOf("read-only", "workspace-write", "danger-full-access")
	if approval == "on-failure" {
		approval = "on-request" // Codex retired the first for the second.
	}
	switch f.at("mode").orVariable(serverVariable+"MODE").oneOf("yolo", "guardian") {
	case "yolo":
		return cmp.Or(approval, "never"), cmp.Or(sandbox, "danger-full-access")
	case "guardian":
		return cmp.Or(approval, "on-request"), cmp.Or(sandbox, "workspace-write")
	}
	return approval, sandbox
}

// holdsCredential reports whether a URL has a user or a query, where tokens go.
func holdsCredential(url string) bool { return strings.ContainsAny(url, "@?") }

// address resolves the path of a unix:// URL as any other.
func (f field) address() string {
	url := f.text()
	if path, ok := strings.CutPrefix(url, "unix://"); ok {
		return "unix://" + f.resolve(path)
	}
	if holdsCredential(url) {
		f.reader.withhold(f.value)
	}
	return url
}

var (
	word   = regexp.MustCompile(`(?:"[^"]*"?|'[^']*'?|[^\s"'])+`)
	quoted = regexp.MustCompile(`"([^"]*)"?|'([^']*)'?`)
)

// arguments takes a list, or one string in which quotes group words and a
// backslash is an ordinary character.
func arguments(f field) []string {
	if !f.value.Is(json5.String) {
		return f.texts()
	}
	args := word.FindAllString(f.text(), -1)
	for i, arg := range args {
		args[i] = quoted.ReplaceAllString(arg, "$1$2")
	}
	return args
}
