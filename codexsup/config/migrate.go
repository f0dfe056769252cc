package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/codexsup/go-sdk/internal/json5"
)

// PlanMigration plans the move of the retired codex-supervisor plugin's
// settings to plugins.entries.codex.config.supervision. What is already set
// there wins. The Edit is empty when nothing names the retired plugin.
func PlanMigration(path string) (Edit, error) {
	f := newFiles(path)
	root, err := f.tree()
	if err != nil {
		return Edit{}, err
	}
	mention := legacyMention(root)
	if mention == nil {
		return Edit{}, nil
	}
	settings := migratedSettings(root)
	edit, err := f.plan(
		func(d *draft) {
			// A new entry takes the old one's place, below the comments about it.
			old := d.at("plugins", "entries", entryKey(root, legacyID))
			if old.Is(json5.Object) && root.At(pluginKeys(root)...) == nil {
				d.err = d.Insert(old, pluginID, "{}")
			}
			assign(d, settings)
			retire(d)
		},
		func(root *json5.Value) bool { return legacyMention(root) == nil && assigned(root, settings) },
	)
	if errors.Is(err, errScattered) {
		err = &Error{File: mention.File, Line: mention.Line, Key: legacyID, Problem: fmt.Sprintf(
			"cannot migrate, since %v; move this plugin's entry, plugins.allow and plugins.deny into one file and run the command again", err)}
	}
	return edit, err
}

func isLegacyEntry(v *json5.Value) bool { return sameID(v.Key, legacyID) }
func isLegacyName(v *json5.Value) bool  { return sameID(v.Text, legacyID) }

// legacyMention returns the first value that names the retired plugin, or nil.
func legacyMention(root *json5.Value) *json5.Value {
	plugins := root.At("plugins")
	if entry := plugins.At("entries", entryKey(root, legacyID)); entry != nil {
		return entry
	}
	names := slices.Concat(plugins.At("allow").Elements(), plugins.At("deny").Elements())
	if i := slices.IndexFunc(names, isLegacyName); i >= 0 {
		return names[i]
	}
	return nil
}

func migratedSettings(root *json5.Value) []assignment {
	oldEntry := []string{"plugins", "entries", entryKey(root, legacyID)}
	old := root.At(oldEntry...)
	if !old.Is(json5.Object) {
		return nil
	}
	on := old.At("enabled").Is(json5.Bool) && old.At("enabled").Bool &&
		!slices.ContainsFunc(root.At("plugins", "deny").Elements(), isLegacyName)
	settings := switchTo(root, on)
	for _, moved := range []struct {
		key  string
		kind json5.Kind
	}{{"endpoints", json5.Array}, {"allowRawTranscripts", json5.Bool}, {"allowWriteControls", json5.Bool}} {
		if v := old.At("config", moved.key); v.Is(moved.kind) {
			a := assignment{keys: pluginKeys(root, "config", "supervision", moved.key), value: v}
			if moved.kind == json5.Array {
				a.from = slices.Concat(oldEntry, []string{"config", moved.key})
			}
			settings = append(settings, a)
		}
	}
	return absent(root, settings)
}

// retire removes the old entry, and its name from both lists. In plugins.deny
// the name is not carried over, since that would disable all of Codex.
func retire(d *draft) {
	d.remove(d.at("plugins", "entries"), isLegacyEntry)
	d.remove(d.at("plugins", "deny"), repeated(legacyID))

	allowed := func() *json5.Value { return d.at("plugins", "allow") }
	d.remove(allowed(), repeated())
	if i := slices.IndexFunc(allowed().Elements(), isLegacyName); i >= 0 {
		d.err = errors.Join(d.err, d.Replace(allowed().Items[i], strconv.Quote(pluginID)))
		d.remove(allowed(), repeated())
	}
}

// repeated matches a plugin's name if it is among seen or came before.
func repeated(seen ...string) func(*json5.Value) bool {
	ids := map[string]bool{}
	for _, id := range seen {
		ids[id] = true
	}
	return func(v *json5.Value) bool {
		id := strings.ToLower(strings.TrimSpace(v.Text))
		again := v.Is(json5.String) && ids[id]
		ids[id] = true
		return again
	}
}
