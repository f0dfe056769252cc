package config

import (
	"errors"
	"fmt"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/json5"
)

var (
	// ErrOff means that the file switches supervision off, which only its
	// author may undo.
	ErrOff = errors.New("supervision is switched off")
	// ErrNotMigrated means that the file still names the retired plugin, whose
	// settings may hold an explicit off.
	ErrNotMigrated = errors.New("the configuration still names the retired codex-supervisor plugin")
)

// PlanEnable plans to switch supervision on, in a new file if there is none.
// A command that is not empty becomes appServer.command. Nothing that the file
// sets is replaced, and the Edit is empty if supervision is on already.
func PlanEnable(path, command string) (Edit, error) {
	f := newFiles(path)
	config, err := f.load()
	if err != nil {
		return Edit{}, err
	}
	if config.OffBy != "" {
		return Edit{}, fmt.Errorf("%w by %s in %s; change that key to use it", ErrOff, config.OffBy, f.main)
	}
	root, err := f.tree()
	if err != nil {
		return Edit{}, err
	}
	if legacyMention(root) != nil {
		return Edit{}, ErrNotMigrated
	}
	settings := switchTo(root, true)
	if config.Settings.Supervision == codexsup.On {
		settings = nil
	}
	if command != "" {
		settings = append(settings, assignment{
			keys:  pluginKeys(root, "config", "appServer", "command"),
			value: &json5.Value{Kind: json5.String, Text: command},
		})
	}
	if settings = absent(root, settings); len(settings) == 0 {
		return Edit{}, nil
	}
	return f.plan(func(d *draft) { assign(d, settings) }, func(root *json5.Value) bool { return assigned(root, settings) })
}
