// Package version is the one place that names this SDK's version.
package version

// Number is told to people, Gateways, nodes, MCP clients and Codex.
const Number = "0.1.0"
