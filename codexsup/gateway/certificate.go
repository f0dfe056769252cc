package gateway

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/privatefile"
)

// SharedCertificate returns the certificate that a Gateway signs for itself, and
// makes it on first use: gateway-cert.pem and gateway-key.pem in stateDir. Give
// its Leaf as [Options.Pinned]. Nodes pin the key, so removing the certificate
// alone gets one for the machine's present names, and keeps them paired.
//
// shared is [Options.Store]. If it is not nil it keeps the key, so that a node
// trusts each Gateway on that store.
func SharedCertificate(stateDir string, shared store.Store) (certificate tls.Certificate, err error) {
	key := func() ([]byte, error) { return ownKey(filepath.Join(stateDir, "gateway-key.pem")) }
	var keyPEM []byte
	if shared == nil {
		keyPEM, err = key()
	} else {
		err = sharedNote{shared, "key", key}.update(func(kept []byte) ([]byte, error) {
			keyPEM = kept
			return kept, nil
		})
	}
	if err == nil {
		certificate, err = certify(filepath.Join(stateDir, "gateway-cert.pem"), keyPEM)
	}
	if err != nil {
		return certificate, codexsup.ErrUnavailable.Errorf("cannot keep the Gateway's own certificate in %s: %v", stateDir, err)
	}
	return certificate, nil
}

func ownKey(path string) ([]byte, error) {
	fresh, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader) // the system's randomness cannot fail
	der, _ := x509.MarshalPKCS8PrivateKey(fresh)                // nor can this, for such a key
	return privatefile.ReadOrCreate(path, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

// certify keeps the certificate at path if it is for this key, and otherwise signs a new one.
func certify(path string, keyPEM []byte) (none tls.Certificate, err error) {
	kept, _ := os.ReadFile(path) // then it is for no key
	if certificate, err := tls.X509KeyPair(kept, keyPEM); err == nil {
		return certificate, nil
	}
	var key any
	if block, _ := pem.Decode(keyPEM); block != nil {
		key, _ = x509.ParsePKCS8PrivateKey(block.Bytes) // then it is no signer
	}
	signer, _ := key.(*ecdsa.PrivateKey)
	if signer == nil {
		return none, errors.New("gateway-key.pem holds no ECDSA key; restore it, or remove it and invite the nodes again")
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "codexsup Gateway"}, NotBefore: time.Now().AddDate(0, 0, -1), NotAfter: time.Now().AddDate(10, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, name := range append(machineNames(), "localhost", "127.0.0.1", "::1") {
		if ip := net.ParseIP(name); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, signer.Public(), signer)
	if err != nil {
		return none, err
	}
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	if err := privatefile.Write(path, certPEM); err != nil {
		return none, err
	}
	return tls.X509KeyPair(certPEM, keyPEM)
}

// MachineURL is the [Options.URL] of a Gateway that serves TLS at this port on
// every interface: the machine's name, and the first few of its addresses.
func MachineURL(port int) string {
	const most = 4
	names := machineNames()
	for i, name := range names {
		names[i] = "wss://" + net.JoinHostPort(name, strconv.Itoa(port))
	}
	return strings.Join(names[:min(len(names), most)], ",")
}

// machineNames has the name first, since it outlasts a new lease, and IPv6 last.
func machineNames() (names []string) {
	if name, err := os.Hostname(); err == nil && declarable.MatchString(name) {
		names = append(names, name)
	}
	var later []string
	addresses, _ := net.InterfaceAddrs() // then the name must do
	for _, address := range addresses {
		switch network, ok := address.(*net.IPNet); {
		case !ok || !network.IP.IsGlobalUnicast():
		case network.IP.To4() != nil:
			names = append(names, network.IP.String())
		default:
			later = append(later, network.IP.String())
		}
	}
	return append(names, later...)
}
