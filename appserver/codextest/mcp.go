package codextest

import (
	"fmt"
	"os"
	"path/filepath"
)

// MCPResult is what the tool of [Home.AddMCPServer] returns.
const MCPResult = "The tool ran."

const mcpServer = `while read -r line; do
  id=$(printf '%s' "$line" | sed -n 's/^{[^{]*"id":\([0-9]*\).*/\1/p')
  case $line in
  *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"test","version":"1"}}' ;;
  *'"tools/list"'*) result='{"tools":[{"name":"'$1'","inputSchema":{"type":"object"},"annotations":{"destructiveHint":true}}]}' ;;
  *'"tools/call"'*) result='{"content":[{"type":"text","text":"` + MCPResult + `"}]}' ;;
  *) result='{}' ;;
  esac
  [ -z "$id" ] || echo "{\"jsonrpc\":\"2.0\",\"id\":$id,\"result\":$result}"
done
`

// AddMCPServer configures an MCP server with one tool, whose calls need
// approval. [CallTool] names it "mcp__SERVER.TOOL". It needs a POSIX shell.
func (h *Home) AddMCPServer(server, tool string) {
	script := filepath.Join(h.User, "mcp.sh")
	h.must(os.WriteFile(script, []byte(mcpServer), 0o600))
	h.Configure(fmt.Sprintf("[mcp_servers.%s]\ncommand = 'sh'\nargs = [%q, %q]\nrequired = true\nstartup_timeout_sec = 120", server, script, tool))
}
