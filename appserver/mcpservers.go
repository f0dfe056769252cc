package appserver

import (
	"maps"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// mcpServer is all that is read of a server's configuration.
type mcpServer struct {
	Enabled bool `json:"enabled"`
}

// WithoutMCPServers returns the overrides with every MCP server of the user's
// switched off, for a thread that will run no turn. Codex starts them all with
// each thread that it loads, and waits for those that are required.
func (c Config) WithoutMCPServers(o Overrides) Overrides {
	if len(c.mcpServers) == 0 {
		return o
	}
	off := map[string]mcpServer{}
	for name := range c.mcpServers {
		off[name] = mcpServer{}
	}
	config := map[string]jsonx.Raw{}
	maps.Copy(config, o.Config)
	// One table serves for names with a dot too, which a dotted key could not spell.
	config["mcp_servers"], _ = jsonx.Marshal(off) // names and flags always encode
	o.Config = config
	return o
}
