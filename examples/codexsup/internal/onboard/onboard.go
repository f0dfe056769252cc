package onboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/config"
)

// Options configure [Run].
type Options struct {
	// ConfigPath is the file to edit. It need not exist.
	ConfigPath string
	// DetectTimeout is how long Codex may take to print its version; default: 1.5 s.
	DetectTimeout time.Duration
	// OnStarting is called about once a second while Codex is slow to start.
	OnStarting func(waited time.Duration)
}

// Outcome is how onboarding ended.
type Outcome string

// The outcomes. Only Enabled changed the file.
const (
	Enabled   Outcome = "enabled"
	AlreadyOn Outcome = "already_on"
	// LeftOff means that the file switches supervision off.
	LeftOff Outcome = "left_off"
	// NeedsMigration means that the file still names the retired plugin.
	NeedsMigration Outcome = "needs_migration"
	NotFound       Outcome = "not_found"
	CheckFailed    Outcome = "check_failed"
)

// Report says what was found and done, as far as onboarding came.
type Report struct {
	Outcome Outcome `json:"outcome"`
	// Reason gives the cause and the next step, unless supervision is on.
	Reason string `json:"reason,omitzero"`

	// Command is the Codex program. It is empty for a server behind a socket.
	Command   string `json:"command,omitzero"`
	Version   string `json:"version,omitzero"`
	CodexHome string `json:"codexHome,omitzero"`
	// Threads counts the first page of the listing, and More says that it goes on.
	Threads int  `json:"threads"`
	More    bool `json:"more"`

	// ConfigPath is the file that was changed, or else the one that was read.
	ConfigPath string   `json:"configPath"`
	Diff       string   `json:"diff,omitzero"`
	BackupPath string   `json:"backupPath,omitzero"`
	Warnings   []string `json:"warnings,omitzero"`
}

// Run onboards. A Codex that is missing or fails its check is an Outcome; an
// error means that the file could not be read or written, or that ctx ended.
func Run(ctx context.Context, o Options) (Report, error) { return run(ctx, o, desktopApps()) }

func run(ctx context.Context, o Options, apps []string) (Report, error) {
	r := Report{ConfigPath: o.ConfigPath}
	stop := func(outcome Outcome, reason error) (Report, error) {
		r.Outcome, r.Reason = outcome, reason.Error()
		return r, ctx.Err()
	}
	c, err := config.Load(o.ConfigPath)
	if err != nil {
		return r, err
	}
	r.Warnings = c.Warnings

	server := c.Settings.AppServer.Options()
	server.OnStarting = o.OnStarting
	var pinned string
	if cmp.Or(server.Transport, appserver.Stdio) == appserver.Stdio {
		if c.Settings.AppServer.HomeScope == codexsup.AgentHome {
			// This configuration keeps out of the user's home, so the check does too.
			if server.Home, err = os.MkdirTemp("", "codexsup-check-"); err != nil {
				return r, err
			}
			defer os.RemoveAll(server.Home)
		}
		var inApp bool
		if r.Command, inApp, err = detect(ctx, server, apps, cmp.Or(o.DetectTimeout, 1500*time.Millisecond)); err != nil {
			return stop(NotFound, err)
		}
		if inApp {
			pinned, server.Command = r.Command, r.Command
		}
	}
	if err := r.check(ctx, server); err != nil {
		return stop(CheckFailed, fmt.Errorf("the live check of Codex failed: %w", err))
	}

	edit, err := config.PlanEnable(o.ConfigPath, pinned)
	switch {
	case errors.Is(err, config.ErrOff):
		return stop(LeftOff, err)
	case errors.Is(err, config.ErrNotMigrated):
		return stop(NeedsMigration, fmt.Errorf("%w; run `codexsup doctor --fix` first", err))
	case err != nil:
		return r, err
	case edit.Empty():
		r.Outcome = AlreadyOn
		return r, nil
	}
	if r.BackupPath, err = edit.Apply(); err != nil {
		return r, err
	}
	r.Outcome, r.ConfigPath, r.Diff = Enabled, edit.Path(), edit.Diff()
	return r, nil
}

func (r *Report) check(ctx context.Context, server appserver.Options) error {
	conn, err := appserver.Dial(ctx, server)
	if err != nil {
		return err
	}
	defer conn.Close()
	r.Version = conn.Info().Version
	if server.Home == "" {
		r.CodexHome = conn.Info().CodexHome
	}
	page, err := conn.ListThreads(ctx, appserver.ListParams{})
	r.Threads, r.More = len(page.Threads), page.NextCursor != ""
	return err
}
