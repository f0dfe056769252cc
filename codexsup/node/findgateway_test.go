package node

import (
	"testing"

	"github.com/codexsup/go-sdk/internal/wire"
)

func TestOnlyTheJoinedGatewaysAddressesKeepItsPin(t *testing.T) {
	dir := t.TempDir()
	if err := keepJoined(dir, wire.Invite{URL: "wss://a:1,wss://b:1", Pin: "pin"}); err != nil {
		t.Fatal(err)
	}
	for url, want := range map[string]string{"": "pin", "wss://b:1": "pin", "wss://b:1,wss://a:1": "pin", "wss://c:1": ""} {
		if found, err := findGateway(dir, Options{URL: url}); err != nil || found.Pin != want {
			t.Errorf("with the URL %q: %+v, %v", url, found, err)
		}
	}
}
