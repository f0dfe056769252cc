package controlui

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/privatefile"
)

// passKind is a kind of secret, and how long one lasts.
type passKind struct {
	name string
	life time.Duration
}

var (
	codePass    = passKind{"code", 24 * time.Hour}
	sessionPass = passKind{"session", 14 * 24 * time.Hour}
)

// passes is a folder with one file for each secret that is in force. The name
// is the secret's hash and the content its expiry, so the files let nobody in,
// and another process can add a code without talking to the server.
type passes string

func passesIn(stateDir string) (_ passes, err error) {
	if stateDir == "" {
		if stateDir, err = codexsup.DefaultStateDir(); err != nil {
			return "", err
		}
	}
	dir, err := filepath.Abs(filepath.Join(stateDir, "control-ui"))
	return passes(dir), err
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

func (p passes) path(kind passKind, secret string) string {
	return filepath.Join(string(p), kind.name+"-"+digest(secret))
}

func (p passes) issue(kind passKind) (secret string, err error) {
	p.sweep()
	secret = rand.Text()
	return secret, privatefile.Write(p.path(kind, secret), []byte(time.Now().Add(kind.life).Format(time.RFC3339)))
}

func (p passes) valid(kind passKind, secret string) bool {
	expiry, err := expiryIn(p.path(kind, secret))
	return err == nil && time.Now().Before(expiry)
}

// spend ends a secret. Of several who spend one at once, one is told true.
func (p passes) spend(kind passKind, secret string) bool {
	return p.valid(kind, secret) && os.Remove(p.path(kind, secret)) == nil
}

// sweep only tidies, since an expired file counts for nothing.
func (p passes) sweep() {
	entries, _ := os.ReadDir(string(p))
	for _, entry := range entries {
		path := filepath.Join(string(p), entry.Name())
		if expiry, err := expiryIn(path); err == nil && time.Now().After(expiry) {
			_ = os.Remove(path)
		}
	}
}

func expiryIn(path string) (time.Time, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return time.Time{}, err
	}
	return time.Parse(time.RFC3339, string(data))
}
