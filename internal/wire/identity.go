package wire

import (
	"cmp"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/internal/privatefile"
)

// signatureLife is how far a signature's time may be from the Gateway's clock.
const signatureLife = 2 * time.Minute

// Device is a client's proof that it holds a key.
type Device struct {
	// ID is the hash of the key, and a node's id.
	ID        string `json:"id"`
	PublicKey string `json:"publicKey"`
	Signature string `json:"signature"`
	SignedAt  int64  `json:"signedAt"`
	Nonce     string `json:"nonce"`
}

// Identity is a device's key.
type Identity struct{ key ed25519.PrivateKey }

// NewIdentity returns a fresh key that is kept nowhere.
func NewIdentity() *Identity {
	_, key, _ := ed25519.GenerateKey(nil) // the system's randomness cannot fail
	return &Identity{key}
}

// LoadIdentity reads a key file, and first makes it if there is none.
func LoadIdentity(path string) (*Identity, error) {
	fresh, err := x509.MarshalPKCS8PrivateKey(NewIdentity().key)
	if err != nil {
		return nil, err
	}
	data, err := privatefile.ReadOrCreate(path, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: fresh}))
	if err != nil {
		return nil, fmt.Errorf("cannot keep the device key: %w", err)
	}
	if block, _ := pem.Decode(data); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if key, ok := parsed.(ed25519.PrivateKey); ok {
			return &Identity{key}, nil
		}
	}
	return nil, fmt.Errorf("%s holds no Ed25519 key; restore it, or remove it and pair again", path)
}

// ID returns the device's id.
func (i *Identity) ID() string { return deviceID(i.public()) }

func (i *Identity) public() []byte { return i.key.Public().(ed25519.PublicKey) }

func deviceID(publicKey []byte) string {
	sum := sha256.Sum256(publicKey)
	return hex.EncodeToString(sum[:])
}

// Sign sets the Device of c, which must otherwise be complete.
func (i *Identity) Sign(c *Connect, challenge Challenge) {
	encode := base64.RawURLEncoding.EncodeToString
	c.Device = &Device{ID: i.ID(), PublicKey: encode(i.public()), SignedAt: challenge.Time, Nonce: challenge.Nonce}
	c.Device.Signature = encode(ed25519.Sign(i.key, c.signed("v3")))
}

// Verify checks that the Device of c answers the challenge with this nonce.
func (c *Connect) Verify(nonce string, now time.Time) *Error {
	key, keyErr := base64.RawURLEncoding.DecodeString(c.Device.PublicKey)
	signature, _ := base64.RawURLEncoding.DecodeString(c.Device.Signature)
	switch {
	case keyErr != nil || len(key) != ed25519.PublicKeySize || deviceID(key) != c.Device.ID:
		return Invalid(DeviceIDMismatch, "the device's id is not the hash of its key")
	case c.Device.Nonce != nonce:
		return Invalid(NonceMismatch, "the device signed another connection's challenge")
	case now.Sub(time.UnixMilli(c.Device.SignedAt)).Abs() > signatureLife:
		return Invalid(SignatureExpired, "the device's signature has expired; sign the time in the challenge")
	case !ed25519.Verify(key, c.signed("v3"), signature) && !ed25519.Verify(key, c.signed("v2"), signature):
		return Invalid(SignatureInvalid, "the device's signature is not valid")
	}
	return nil
}

func (c *Connect) signed(version string) []byte {
	parts := []string{
		version, c.Device.ID, c.Client.ID, c.Client.Mode, c.Role, strings.Join(c.Scopes, ","),
		strconv.FormatInt(c.Device.SignedAt, 10), cmp.Or(c.Auth.Token, c.Auth.DeviceToken, c.Auth.BootstrapToken), c.Device.Nonce,
	}
	if version == "v3" {
		for _, part := range []string{c.Client.Platform, c.Client.DeviceFamily} {
			parts = append(parts, strings.ToLower(strings.TrimSpace(part)))
		}
	}
	return []byte(strings.Join(parts, "|"))
}
