package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/codexsup/go-sdk/codexsup"
)

// Config is what a file and the environment configure.
type Config struct {
	Settings     codexsup.Settings
	Gateway      Gateway
	NodeCommands NodeCommands
	Notify       Notify
	// StoreURL names a PostgreSQL database, and may hold its password. It is empty
	// for the store in the state folder.
	StoreURL string
	// OffBy is the key that switches supervision off, if one does.
	OffBy string
	// NeedsMigration means that the file names the retired plugin. See [PlanMigration].
	NeedsMigration bool
	// Warnings tell of what was read but may not do what its author meant.
	Warnings []string
}

// Error is a mistake in the configuration. It never quotes a secret.
type Error struct {
	// File is empty for a mistake in an environment variable, which Key then names.
	File string
	Line int
	// Key is the dotted path, or empty when the file is not JSON5.
	Key     string
	Problem string
}

func (e *Error) Error() string {
	text := e.Problem
	if e.Key != "" {
		text = e.Key + ": " + text
	}
	if e.File != "" {
		text = fmt.Sprintf("%s:%d: %s", e.File, e.Line, text)
	}
	return text
}

// Find returns the file that flag names, which must exist. With no flag it
// returns config.json5 in the state folder, which need not.
func Find(flag, stateDir string) (string, error) {
	if flag == "" {
		return filepath.Abs(filepath.Join(stateDir, "config.json5"))
	}
	path, err := absolute(flag, ".")
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return "", fmt.Errorf("cannot use the configuration file: %w; check its path, or name none to use the defaults", err)
	}
	return path, nil
}

// Load reads the file at path and the files that it names. With no file there,
// only the environment counts. A mistake is an [*Error].
func Load(path string) (Config, error) { return newFiles(path).load() }

// FromEnvironment returns what the environment configures without any file.
func FromEnvironment() (Config, error) {
	f := newFiles("")
	f.content[f.main] = "{}"
	return f.load()
}

func (f *files) load() (Config, error) {
	root, err := f.tree()
	if err != nil {
		return Config{}, err
	}
	r := &reader{files: f}
	r.root = field{reader: r, value: root}.object()
	plugin := r.plugin()
	c := Config{
		Settings:     r.settings(plugin.at("config").object()),
		Gateway:      r.gateway(),
		NodeCommands: r.nodeCommands(),
		StoreURL:     storeURL(r.root.at("store")),
		Notify:       notify(r.root.at("notify")),
	}
	c.Settings.AppServer.ClearEnv = append(c.Settings.AppServer.ClearEnv, r.secretVariables...)
	if blocker := r.blocker(plugin); blocker.present() {
		c.Settings.Supervision, c.OffBy = codexsup.Off, blocker.key
	} else if c.Settings.Supervision == codexsup.Off {
		c.OffBy = plugin.at("config", "supervision", "enabled").key
	}
	if mistake, ok := errors.AsType[*codexsup.SettingError](c.Settings.Validate()); ok {
		r.locate(plugin.at("config"), mistake.Key).fail("%s", mistake.Problem)
	}
	if r.err != nil {
		return Config{}, r.err
	}
	c.Warnings, c.NeedsMigration = r.warnings, legacyMention(root) != nil
	return c, nil
}

// WithLegacyPolicy opens the gates that the standalone Supervisor's variables
// open. Only an MCP server that a person starts for themselves may call it.
func WithLegacyPolicy(s codexsup.Settings) codexsup.Settings {
	s.AllowRawTranscripts = s.AllowRawTranscripts || os.Getenv("OPENCLAW_CODEX_SUPERVISOR_ALLOW_RAW_TRANSCRIPTS") == "1"
	s.AllowWriteControls = s.AllowWriteControls || os.Getenv("OPENCLAW_CODEX_SUPERVISOR_ALLOW_WRITE_CONTROLS") == "1"
	return s
}
