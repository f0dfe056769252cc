// Package tools describes the agent tools and serves them: to a Chat with
// [All], and to any MCP client with [NewServer].
//
// It decides nothing. Every gate, bound and redaction is in
// [codexsup.Supervisor.RunTool].
package tools
