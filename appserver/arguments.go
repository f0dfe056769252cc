package appserver

import (
	"slices"
	"strings"
)

// arguments adds Config to Args, on the side of the subcommand where the user
// has put their own overrides. Given some on both sides, Codex 0.154.0 drops
// those in front, and with them any limit that they set.
func (o Options) arguments() []string {
	args := slices.Clone(o.Args)
	if len(args) == 0 {
		args = []string{"app-server"}
	}
	overrides := func(arg string) bool { return strings.HasPrefix(arg, "-c") || strings.HasPrefix(arg, "--config") }
	at := slices.Index(args, "app-server")
	if at < 0 || !slices.ContainsFunc(args[:at], overrides) || slices.ContainsFunc(args[at:], overrides) {
		at = len(args)
	}
	var ours []string
	for _, override := range o.Config {
		ours = append(ours, "-c", override)
	}
	return slices.Insert(args, at, ours...)
}
