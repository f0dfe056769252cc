package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/privatefile"
)

// beacon tells the other commands of a state folder how to reach its serve.
type beacon struct {
	URL string `json:"url"`
	// Token lasts as long as that serve does.
	Token string `json:"token"`
	// UI is where the web UI is mounted.
	UI        string `json:"ui"`
	PID       int    `json:"pid"`
	CodexHome string `json:"codexHome"`
	Config    string `json:"config"`
	// Settings is the digest of the settings in force.
	Settings string `json:"settings"`
}

// A serve holds claimFile all its life, which keeps out a second one. It holds
// readyFile only once beaconFile is its own, so a file that a killed serve left
// is never believed, not even while the next one starts.
const (
	claimFile  = "serve.lock"
	beaconFile = "serve.json"
	readyFile  = "serve.ready"
)

// claimFolder makes this process the state folder's only serve.
func claimFolder(stateDir string) (release func() error, err error) {
	if err := os.MkdirAll(stateDir, 0o700); err != nil {
		return nil, err
	}
	claim := flock.New(filepath.Join(stateDir, claimFile))
	won, err := claim.TryLock()
	if err != nil || won {
		return claim.Close, err
	}
	other := "another serve"
	if running, ok := findBeacon(stateDir); ok {
		other = fmt.Sprintf("the serve with process id %d", running.PID)
	}
	return nil, codexsup.ErrUnavailable.Errorf("%s is running on %s; stop it, or set CODEXSUP_HOME to another state folder", other, stateDir)
}

// write replaces the file in one step, so that a command never reads half of it.
func (b beacon) write(stateDir string) error {
	data, err := jsonx.Marshal(b)
	if err != nil {
		return err
	}
	return privatefile.Write(filepath.Join(stateDir, beaconFile), data)
}

// light publishes b. The caller has claimed the folder.
func (b beacon) light(ctx context.Context, stateDir string) (douse func() error, err error) {
	if err := b.write(stateDir); err != nil {
		return nil, err
	}
	ready := flock.New(filepath.Join(stateDir, readyFile))
	// A command that is looking holds the lock for a moment.
	if _, err := ready.TryLockContext(ctx, time.Millisecond); err != nil {
		return nil, err
	}
	return func() error { return errors.Join(ready.Close(), os.RemoveAll(filepath.Join(stateDir, beaconFile))) }, nil
}

func findBeacon(stateDir string) (b beacon, ok bool) {
	ready := flock.New(filepath.Join(stateDir, readyFile), flock.SetFlag(os.O_RDONLY))
	defer ready.Close()
	if free, err := ready.TryRLock(); free || err != nil {
		return b, false
	}
	data, err := os.ReadFile(filepath.Join(stateDir, beaconFile))
	return b, err == nil && jsonx.Unmarshal(data, &b) == nil
}

// samePath reports whether two absolute paths name one place, which need not exist.
func samePath(x, y string) bool {
	first, errFirst := os.Stat(x)
	second, errSecond := os.Stat(y)
	return x == y || errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
