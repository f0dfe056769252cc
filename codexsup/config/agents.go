package config

import (
	"maps"
	"slices"
	"strings"
)

// agents returns the agents beside main, and the sandboxed ones.
func agents(f field) (names, sandboxed []string) {
	// The mode non-main counts, since a Chat is never an agent's main session.
	confined := func(agent field, otherwise bool) bool {
		if mode := agent.at("sandbox", "mode").oneOf("off", "non-main", "all"); mode != "" {
			return mode != "off"
		}
		return otherwise
	}
	f.at("defaults", "sandbox").misplaced(f.named("sandbox")).refuseStrays()
	byDefault := confined(f.at("defaults"), false)
	all := map[string]bool{"main": byDefault}
	for _, agent := range f.at("list").elements() {
		all[strings.ToLower(agent.at("id").required().text())] = confined(agent, byDefault)
	}
	for _, agent := range f.at("entries").members() {
		all[strings.ToLower(strings.TrimSpace(agent.value.Key))] = confined(agent, byDefault)
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if name != "main" {
			names = append(names, name)
		}
		if all[name] {
			sandboxed = append(sandboxed, name)
		}
	}
	if byDefault && len(sandboxed) == len(all) {
		sandboxed = []string{"*"}
	}
	return names, sandboxed
}
