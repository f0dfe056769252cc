package wire

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/coder/websocket"
)

// ErrWrongCertificate means that whoever answered is not the Gateway that was pinned.
var ErrWrongCertificate = errors.New("its certificate is not the one that the invite named")

// Addresses splits a URL of [DialOptions].
func Addresses(list string) []string {
	addresses := strings.Split(list, ",")
	for i := range addresses {
		addresses[i] = strings.TrimSpace(addresses[i])
	}
	return addresses
}

// CheckURL is nil for a URL that Dial would try, and otherwise wraps [ErrBadURL].
func CheckURL(list string) (err error) {
	for _, address := range Addresses(list) {
		err = cmp.Or(err, checkAddress(address))
	}
	return err
}

// reach tries every address at once and keeps the first socket that opens, so
// that one which leads nowhere costs no time. No token has been sent yet.
func reach(ctx context.Context, opts DialOptions) (*websocket.Conn, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: trust(opts)}
	defer transport.CloseIdleConnections()
	client := &http.Client{
		Transport: transport,
		// A redirect could lead the token away from TLS, or to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	type attempt struct {
		socket *websocket.Conn
		err    error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	addresses, attempts := Addresses(opts.URL), make(chan attempt)
	for _, address := range addresses {
		go func() {
			socket, _, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: client}) //nolint:bodyclose // the library closes it
			attempts <- attempt{socket, err}
		}()
	}
	var first attempt
	for range addresses {
		switch a := <-attempts; {
		case a.err == nil && first.socket != nil:
			_ = a.socket.CloseNow()
		case a.err == nil:
			first = a
			cancel()
		case first.socket == nil && (first.err == nil || errors.Is(a.err, ErrWrongCertificate)):
			first = a
		}
	}
	if first.err == nil {
		return first.socket, nil
	}
	if failure, ok := errors.AsType[*url.Error](first.err); ok {
		first.err = failure.Err // without the URL, whose query may be secret
	}
	return nil, fmt.Errorf("cannot reach the Gateway: %w", plain(first.err))
}

func trust(opts DialOptions) *tls.Config {
	if opts.Pin == "" {
		return &tls.Config{RootCAs: opts.RootCAs}
	}
	// The handshake has proved that the peer holds this key, which is all that a pin asks.
	return &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		if Pin(state.PeerCertificates[0]) != opts.Pin {
			return ErrWrongCertificate
		}
		return nil
	}}
}
