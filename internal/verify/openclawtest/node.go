package openclawtest

import (
	"net/url"
	"strings"

	"github.com/codexsup/go-sdk/nodecmd"
)

// StartNode starts `openclaw node run` on a Codex home, with the Codex commands
// alone. It does not wait for the node to connect.
func (o *OpenClaw) StartNode(codexHome, gatewayURL, token, name string) (*Process, error) {
	u, err := url.Parse(gatewayURL)
	if err != nil {
		return nil, err
	}
	commands := strings.Join(append(nodecmd.ToContinue(), nodecmd.TranscriptRead, nodecmd.SessionsList), ",")
	cmd := o.command(codexHome, "node", "run", "--host", u.Hostname(), "--port", u.Port(), "--display-name", name, "--commands", commands)
	cmd.Env = append(cmd.Env, "OPENCLAW_GATEWAY_TOKEN="+token)
	return o.start(cmd)
}
