// Package agenttools runs the tools that an agent or an MCP client may call,
// behind their gates, and redacts what they return.
package agenttools
