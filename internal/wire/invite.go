package wire

import (
	"bytes"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"strings"
)

const invitePrefix = "csj1-"

// Invite is all that a node needs to join a Gateway.
type Invite struct {
	// URL is as in [DialOptions].
	URL string
	// Pin is empty where the Gateway's certificate has an issuer, or it has none.
	Pin string
	// Token lets one device in.
	Token string
}

// Pin names a certificate by its key, and so outlasts a renewal.
func Pin(certificate *x509.Certificate) string {
	sum := sha256.Sum256(certificate.RawSubjectPublicKeyInfo)
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// Code is the invite as one word, which no shell treats specially.
func (i Invite) Code() string {
	body := []byte(i.Token + " " + i.Pin + " " + i.URL)
	return invitePrefix + base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(body, crc32.ChecksumIEEE(body)))
}

// ParseInvite reads a Code. It overlooks the line breaks that copying can add.
func ParseInvite(code string) (Invite, error) {
	code = strings.Join(strings.Fields(strings.TrimPrefix(code, "\uFEFF")), "")
	data, _ := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(code, invitePrefix)) // the comparison below finds it out
	if parts := bytes.SplitN(data[:max(0, len(data)-crc32.Size)], []byte(" "), 3); len(parts) == 3 {
		if invite := (Invite{Token: string(parts[0]), Pin: string(parts[1]), URL: string(parts[2])}); invite.Code() == code {
			return invite, nil
		}
	}
	return Invite{}, errors.New("the code is not a whole invite, or was altered; copy it again")
}
