package config

import (
	"path"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
)

// agentTools are the names of the tools that supervision.enabled gives to agents.
var agentTools = []string{
	"codex_threads", "codex_endpoint_probe", "codex_sessions_list", "codex_session_read", "codex_session_send", "codex_session_interrupt",
}

// refuseUnapplied looks for the limits that only OpenClaw's own harness
// applies. To pass over one would run turns wider than its author chose.
func (r *reader) refuseUnapplied(config field, s codexsup.Settings) {
	if proxy := config.at("appServer", "networkProxy", "enabled"); proxy.isTrue() {
		proxy.fail("these network rules are not applied here, so turns would run without them; " +
			"put them in a permissions profile in Codex's config.toml, and set this to false")
	}
	for _, list := range []field{config.at("codexDynamicToolsExclude"), r.root.at("tools", "deny")} {
		for _, pattern := range list.texts() {
			denies := func(tool string) bool { matched, _ := path.Match(strings.ToLower(pattern), tool); return matched }
			if s.Supervision == codexsup.On && slices.ContainsFunc(agentTools, denies) {
				list.fail("%q is not applied here, so agents would get that tool; to give them none, leave out supervision.enabled", pattern)
			}
		}
	}
	for _, key := range []string{"mode", "security"} {
		if limit := r.root.at("tools", "exec", key); limit.present() && limit.text() != "full" && s.AppServer.Sandbox == "" {
			limit.warn("this limit is not applied here, so turns follow Codex's own configuration; set appServer.sandbox and appServer.approvalPolicy to limit them")
		}
	}
}
