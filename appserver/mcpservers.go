package appserver

import (
	"context"
	"maps"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// WithoutMCPServers returns the overrides with every MCP server of the user's
// switched off, for a thread that will run no turn. Codex starts them all with
// each thread that it loads, and waits for those that are required.
func (c *Conn) WithoutMCPServers(ctx context.Context, o Overrides) (Overrides, error) {
	type server struct {
		Enabled bool `json:"enabled"`
	}
	var result struct {
		Config struct {
			Servers map[string]server `json:"mcp_servers"`
		} `json:"config"`
	}
	err := c.Call(ctx, "config/read", struct {
		Cwd string `json:"cwd,omitzero"`
	}{o.Cwd}, &result)
	servers := result.Config.Servers
	if err != nil || len(servers) == 0 {
		return o, err
	}
	for name := range servers {
		servers[name] = server{}
	}
	config := map[string]jsonx.Raw{}
	maps.Copy(config, o.Config)
	// One table serves for names with a dot too, which a dotted key could not spell.
	config["mcp_servers"], err = jsonx.Marshal(servers)
	o.Config = config
	return o, err
}
