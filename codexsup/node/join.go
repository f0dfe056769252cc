package node

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/privatefile"
	"github.com/codexsup/go-sdk/internal/wire"
)

// joined is the Gateway of the last invite that let this node in.
type joined struct {
	URL string `json:"url"`
	Pin string `json:"pin,omitzero"`
}

func joinedPath(dir string) string { return filepath.Join(dir, "joined.json") }

// findGateway goes by the code, else by the URL, else by the last invite. The
// result has no Token unless there is a code or a token.
func findGateway(dir string, opts Options) (wire.Invite, error) {
	if opts.Code != "" {
		invite, err := wire.ParseInvite(opts.Code)
		if err != nil {
			return invite, codexsup.ErrInvalidArgument.Errorf("%v", err)
		}
		if opts.URL != "" {
			invite.URL = opts.URL
		}
		return invite, nil
	}
	var last joined
	data, err := os.ReadFile(joinedPath(dir))
	if err == nil {
		err = jsonx.Unmarshal(data, &last)
	}
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return wire.Invite{}, codexsup.ErrUnavailable.Errorf("%s cannot be read (%v); remove it, and join again", joinedPath(dir), err)
	case opts.URL == "" && last.URL == "":
		return wire.Invite{}, codexsup.ErrInvalidArgument.Errorf("this node has joined no Gateway; give it an invite's code, or a Gateway's URL and token")
	case opts.URL == "" || slices.Contains(wire.Addresses(last.URL), opts.URL):
		return wire.Invite{URL: last.URL, Pin: last.Pin, Token: opts.Token}, nil
	case slices.ContainsFunc(wire.Addresses(opts.URL), func(url string) bool { return slices.Contains(wire.Addresses(last.URL), url) }):
		return wire.Invite{URL: opts.URL, Pin: last.Pin, Token: opts.Token}, nil
	}
	return wire.Invite{URL: opts.URL, Token: opts.Token}, nil
}

// nameOf keeps the name that a node joins under, so that it has it after a restart.
func nameOf(dir string, opts Options) (string, error) {
	path := filepath.Join(dir, "name")
	switch {
	case opts.Name != "" && opts.Code != "":
		return opts.Name, privatefile.Write(path, []byte(opts.Name))
	case opts.Name != "":
		return opts.Name, nil
	}
	kept, _ := os.ReadFile(path)
	machine, _ := os.Hostname() // without one, the Gateway shows the address
	return cmp.Or(string(kept), machine), nil
}

func keepJoined(dir string, invite wire.Invite) error {
	data, err := jsonx.Indent(joined{invite.URL, invite.Pin})
	if err != nil {
		return err
	}
	return privatefile.Write(joinedPath(dir), data)
}
