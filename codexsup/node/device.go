package node

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/privatefile"
	"github.com/codexsup/go-sdk/internal/wire"
)

// device is this machine's key, with the token that one Gateway gave it.
type device struct {
	*wire.Identity
	dir, token, tokenPath string
	lock                  *flock.Flock
}

func openDevice(dir string, gateway wire.Invite) (*device, error) {
	identity, err := wire.LoadIdentity(filepath.Join(dir, "device-key.pem"))
	if err != nil {
		return nil, codexsup.ErrUnavailable.Errorf("%v", err)
	}
	// Each Gateway's token is kept apart, so that none is shown to another.
	name := gateway.URL
	if u, err := url.Parse(name); err == nil {
		name = strings.ToLower(u.Host) + strings.TrimSuffix(u.Path, "/")
	}
	hash := sha256.Sum256([]byte(cmp.Or(gateway.Pin, name)))
	base := filepath.Join(dir, fmt.Sprintf("gateway-%x", hash[:16]))
	d := &device{Identity: identity, dir: dir, tokenPath: base + ".token", lock: flock.New(base + ".lock")}
	token, err := os.ReadFile(d.tokenPath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, codexsup.ErrUnavailable.Errorf("cannot read the device's token: %v", err)
	}
	d.token = strings.TrimSpace(string(token))
	// Two nodes with one key would push each other off the Gateway for ever.
	if locked, err := d.lock.TryLock(); err != nil {
		return nil, codexsup.ErrUnavailable.Errorf("cannot lock the node's folder: %v", err)
	} else if !locked {
		return nil, codexsup.ErrUnavailable.Errorf("a node already runs for this Gateway from %s; stop it first", filepath.Dir(dir))
	}
	return d, nil
}

func (d *device) keepToken(token string) error {
	if token == "" || token == d.token {
		return nil
	}
	d.token = token
	return privatefile.Write(d.tokenPath, []byte(token+"\n"))
}

func (d *device) close() { _ = d.lock.Unlock() }
