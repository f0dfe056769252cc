package config

import (
	"slices"
	"strconv"

	"github.com/codexsup/go-sdk/internal/json5"
)

// AllowNodeCommands plans to add commands to gateway.nodes.commands.allow, in
// a new file if there is none. The Edit is empty if all are allowed already.
// The deny list stays as it is, and still wins.
func AllowNodeCommands(path string, commands []string) (Edit, error) {
	f := newFiles(path)
	config, err := f.load()
	if err != nil {
		return Edit{}, err
	}
	missing := slices.DeleteFunc(slices.Clone(commands), func(name string) bool { return slices.Contains(config.NodeCommands.Allow, name) })
	if len(missing) == 0 {
		return Edit{}, nil
	}
	keys := []string{"gateway", "nodes", "commands", "allow"}
	add := func(d *draft) {
		if d.at(keys...) == nil {
			d.set(keys, "[]")
		}
		for _, name := range missing {
			d.append(d.at(keys...), strconv.Quote(name))
		}
	}
	return f.plan(add, func(root *json5.Value) bool {
		return slices.ContainsFunc(root.At(keys...).Elements(), func(v *json5.Value) bool { return v.Text == missing[0] })
	})
}
