package config

import (
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/json5"
)

const (
	pluginID = "codex"
	legacyID = "codex-supervisor"
)

func sameID(written, id string) bool { return strings.EqualFold(strings.TrimSpace(written), id) }

// entryKey returns the plugin's key as the file spells it.
func entryKey(root *json5.Value, id string) string {
	for _, entry := range root.At("plugins", "entries").Members() {
		if sameID(entry.Key, id) {
			return entry.Key
		}
	}
	return id
}

// plugin returns the Codex plugin's entry.
func (r *reader) plugin() field {
	plugins := r.root.at("plugins")
	entries := plugins.at("entries").misplaced(r.root.named("entries"))
	for _, other := range entries.object().value.Members() {
		if first := entryKey(r.root.value, pluginID); sameID(other.Key, pluginID) && other.Key != first {
			entries.member(other.Key, other).fail("this is the same plugin as %s.%s; merge the two", entries.key, first)
		}
	}
	plugin := entries.named(entryKey(r.root.value, pluginID)).object().misplaced(plugins.named(pluginID)).misplaced(r.root.named(pluginID))
	for _, other := range entries.value.Members() {
		if !plugin.present() && isSlip(other.Key, pluginID) {
			entries.member(other.Key, other).warn("this plugin is not read; did you mean %q?", pluginID)
		}
	}
	// These objects are open, but a switch that is ignored here would stay on.
	for _, outer := range []field{r.root, plugins, entries, plugin} {
		for _, section := range []string{"supervision", "sessionCatalog", "appServer"} {
			if misplaced := outer.at(section); misplaced.present() || len(misplaced.strays) > 0 {
				misplaced.fail("this belongs in %s.config", plugin.key)
			}
		}
	}
	for _, member := range plugin.value.Members() {
		if meant := nearest(member.Key, []string{"enabled", "config"}); meant != "" && meant != member.Key {
			plugin.member(member.Key, member).fail("unknown key; did you mean %q?", meant)
		}
	}
	if legacy := legacyMention(r.root.value); legacy != nil {
		r.root.member(legacyID, legacy).warn("this retired plugin's settings are not read until the file is migrated")
	}
	return plugin
}

// blocker returns the key that disables the plugin, or an absent field.
func (r *reader) blocker(plugin field) field {
	isPlugin := func(id string) bool { return sameID(id, pluginID) }
	plugins := r.root.at("plugins")
	allowed, denied := plugins.at("allow").texts(), plugins.at("deny").texts()
	switch {
	case plugins.at("enabled").isFalse():
		return plugins.at("enabled")
	case plugin.at("enabled").isFalse():
		return plugin.at("enabled")
	case slices.ContainsFunc(denied, isPlugin):
		return plugins.at("deny")
	case len(allowed) > 0 && !slices.ContainsFunc(allowed, isPlugin):
		plugins.at("allow").warn("%q is not in this list, so supervision is off; the catalog stays on", pluginID)
		return plugins.at("allow")
	}
	return field{}
}

func (r *reader) settings(config field) codexsup.Settings {
	config.only("appServer", "sessionCatalog", "supervision",
		// OpenClaw's own harness reads the rest.
		"codexDynamicToolsLoading", "codexDynamicToolsExclude", "codexPlugins", "computerUse", "discovery")
	catalog := config.at("sessionCatalog").only("enabled", "homes")
	supervision := config.at("supervision").only("enabled", "allowRawTranscripts", "allowWriteControls", "endpoints")
	s := codexsup.Settings{
		CatalogDisabled:     catalog.at("enabled").isFalse(),
		DaemonDisabled:      r.root.at("daemon").only("enabled").at("enabled").isFalse(),
		AllowRawTranscripts: supervision.at("allowRawTranscripts").isTrue(),
		AllowWriteControls:  supervision.at("allowWriteControls").isTrue(),
		AppServer:           appServer(config.at("appServer")),
		Endpoints:           endpoints(supervision.at("endpoints")),
		Retention:           retention(r.root.at("session", "maintenance")),
	}
	s.Agents, s.Sandboxed = agents(r.root.at("agents"))
	switch enabled := supervision.at("enabled"); {
	case enabled.isTrue():
		s.Supervision = codexsup.On
	case enabled.isFalse():
		s.Supervision = codexsup.Off
	}
	for _, home := range catalog.at("homes").elements() {
		var label string
		if home.value.Is(json5.Object) {
			label, home = home.only("path", "label").at("label").text(), home.at("path")
		}
		s.Homes = append(s.Homes, codexsup.Home{Path: home.required().path(), Label: label})
	}
	r.refuseUnapplied(config, s)
	return s
}

// locate returns the place of a [codexsup.SettingError]'s key.
func (r *reader) locate(config field, key string) field {
	if key == "agents" {
		return r.root.at(key)
	}
	f := config
	for step := range strings.SplitSeq(key, ".") {
		f = f.member(step, f.value.At(step))
	}
	return f
}
