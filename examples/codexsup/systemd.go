package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// unitWord quotes a word for a unit file. A brace is escaped because the
// service library reads the whole file as a template.
var unitWord = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "\n", `\n`, "\r", `\r`, "{", `\x7b`)

// systemdUnit is a unit for the user's own systemd. The service library's is
// for the system's: it would never start at login, and quotes no variable.
func (p servicePlan) systemdUnit(isNode bool) string {
	var unit strings.Builder
	unit.WriteString("[Unit]\nDescription=codexsup, which supervises Codex threads\n\n[Service]\nExecStart=")
	for i, word := range p.Command {
		if i > 0 {
			unit.WriteString(" ")
			word = strings.ReplaceAll(word, "$", "$$")
		}
		fmt.Fprintf(&unit, `"%s"`, unitWord.Replace(word))
	}
	path := strings.NewReplacer("%", "%%", "\n", " ").Replace
	fmt.Fprintf(&unit, "\nWorkingDirectory=%s\n", path(p.folder))
	for _, name := range slices.Sorted(maps.Keys(p.Environment)) {
		fmt.Fprintf(&unit, "Environment=\"%s\"\n", unitWord.Replace(name+"="+p.Environment[name]))
	}
	fmt.Fprintf(&unit, "EnvironmentFile=-%s\n", path(filepath.Join(p.stateDir, secretsFile)))
	if !isNode {
		unit.WriteString("# The sign-in link stays out of the journal.\nStandardOutput=null\n")
	}
	unit.WriteString("# Codex is stopped by us, in good order.\nKillMode=mixed\nRestart=always\nRestartSec=5\n\n[Install]\nWantedBy=default.target\n")
	return unit.String()
}
