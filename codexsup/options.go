package codexsup

import (
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/store"
)

// Options configure [Open]. The zero value uses the user's Codex, their Codex
// home and a SQLite store in their state folder.
type Options struct {
	Settings Settings
	// StateDir holds the store and the agents' homes. See [DefaultStateDir].
	StateDir string
	// CodexHome is the user's Codex home: CODEX_HOME when empty, or else ~/.codex.
	CodexHome string
	// Store replaces the SQLite store. The Supervisor does not close it.
	Store store.Store
	// Agents gives each agent its Harness. [MainAgent] exists even if it is not here.
	Agents map[string]Harness
	// Fleet reaches paired nodes. Without one there are only local hosts.
	Fleet Fleet

	// Resident keeps an index of the catalog in memory, which a long-lived host
	// wants and a one-shot command does not. [Open] begins to build it in the
	// background. [Supervisor.Watch] starts one too.
	Resident bool
	// IdleRelease is how long a Chat keeps its thread loaded after a turn, and
	// so keeps other Codex processes off it. It is three minutes when zero.
	IdleRelease time.Duration

	// Logger is silent when nil.
	Logger *slog.Logger
	// OnStarting is called about once a second while Codex is slow to start, as
	// when it builds its first index of a large home.
	OnStarting func(waited time.Duration)
	// AppServer may adjust the options of each App Server connection before it
	// is used, for instance to put a proxy in between.
	AppServer func(*appserver.Options)
}

// DefaultStateDir is CODEXSUP_HOME, or else ~/.codexsup.
func DefaultStateDir() (string, error) { return folder("CODEXSUP_HOME", ".codexsup") }

// DefaultCodexHome is CODEX_HOME, or else ~/.codex.
func DefaultCodexHome() (string, error) { return folder("CODEX_HOME", ".codex") }

func folder(variable, name string) (string, error) {
	if dir := os.Getenv(variable); dir != "" {
		return filepath.Abs(dir)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", ErrInvalidArgument.Errorf("there is no home folder to find %s in; set %s", name, variable).Because(err)
	}
	return filepath.Join(home, name), nil
}

func (o *Options) fillDefaults() (err error) {
	resolve := func(dir string, fallback func() (string, error)) (string, error) {
		if dir == "" {
			return fallback()
		}
		return filepath.Abs(dir)
	}
	if o.StateDir, err = resolve(o.StateDir, DefaultStateDir); err != nil {
		return err
	}
	if o.CodexHome, err = resolve(o.CodexHome, DefaultCodexHome); err != nil {
		return err
	}
	if o.IdleRelease <= 0 {
		o.IdleRelease = 3 * time.Minute
	}
	if o.Logger == nil {
		o.Logger = slog.New(slog.DiscardHandler)
	}
	return nil
}
