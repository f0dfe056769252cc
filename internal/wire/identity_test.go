package wire

import (
	"crypto/ed25519"
	"encoding/base64"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"
)

func TestSignatureCoversTheHandshake(t *testing.T) {
	identity, now := NewIdentity(), time.UnixMilli(1800000000000)
	signed := func() *Connect {
		c := &Connect{Role: RoleNode, Scopes: []string{"b", "a"}, Auth: Auth{Token: "T", DeviceToken: "D"}}
		c.Client = ClientInfo{ID: "node-host", Mode: "node", Platform: "linux", DeviceFamily: " Linux"}
		identity.Sign(c, Challenge{Nonce: "N", Time: now.UnixMilli()})
		return c
	}
	sign := func(text string) string {
		return base64.RawURLEncoding.EncodeToString(ed25519.Sign(identity.key, []byte(text)))
	}
	shared := "|" + identity.ID() + "|node-host|node|node|b,a|1800000000000|T|N"
	if signed().Device.Signature != sign("v3"+shared+"|linux|linux") {
		t.Errorf("the signed text is %s", signed().signed("v3"))
	}
	for i, c := range []struct {
		change func(*Connect)
		want   string
	}{
		{func(*Connect) {}, ""},
		{func(c *Connect) { c.Device.Signature = sign("v2" + shared) }, ""},
		{func(c *Connect) { c.Role = RoleOperator }, SignatureInvalid},
		{func(c *Connect) { c.Scopes = nil }, SignatureInvalid},
		{func(c *Connect) { c.Auth.Token = "" }, SignatureInvalid},
		{func(c *Connect) { c.Client.Platform = "macos" }, SignatureInvalid},
		{func(c *Connect) { c.Device.Signature = "!" }, SignatureInvalid},
		{func(c *Connect) { c.Device.Nonce = "M" }, NonceMismatch},
		{func(c *Connect) { c.Device.ID = NewIdentity().ID() }, DeviceIDMismatch},
		{func(c *Connect) { c.Device.PublicKey, c.Device.ID = "", deviceID(nil) }, DeviceIDMismatch},
		{func(c *Connect) { identity.Sign(c, Challenge{"N", now.Add(-3 * time.Minute).UnixMilli()}) }, SignatureExpired},
		{func(c *Connect) { identity.Sign(c, Challenge{"N", now.Add(3 * time.Minute).UnixMilli()}) }, SignatureExpired},
	} {
		connect, got := signed(), ""
		c.change(connect)
		if refusal := connect.Verify("N", now); refusal != nil {
			got = refusal.Details.Code
		}
		if got != c.want {
			t.Errorf("case %d gave %q, want %q", i, got, c.want)
		}
	}
}

func TestKeyFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "device.pem")
	ids := make([]string, 8)
	var racers sync.WaitGroup
	for i := range ids {
		racers.Go(func() {
			if identity, err := LoadIdentity(path); err == nil {
				ids[i] = identity.ID()
			}
		})
	}
	racers.Wait()
	for _, id := range ids {
		if id == "" || id != ids[0] {
			t.Fatalf("racing loads gave %q", ids)
		}
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the file is %v, %v", info, err)
	}
	if err := os.WriteFile(path, []byte("damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := LoadIdentity(path)
	if kept, _ := os.ReadFile(path); err == nil || string(kept) != "damaged" {
		t.Errorf("a damaged file gave %v, and is now %q", err, kept)
	}
}
