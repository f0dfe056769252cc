package daemon

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"syscall"
	"time"

	"github.com/codexsup/go-sdk/appserver"
)

// patience bounds each call, so that a stuck daemon holds nothing up for long.
const patience = 5 * time.Second

// Address is the way to the daemon of one home.
type Address struct {
	options appserver.Options
	// home is set if the daemon is on the home's control socket.
	home string
}

// Of gives the daemon of a home that is reached with these options. If they
// lead to a shared App Server, that is the one.
func Of(home appserver.Options) Address {
	a := Address{options: home}
	if cmp.Or(home.Transport, appserver.Stdio) == appserver.Stdio {
		a.options = appserver.Options{Transport: appserver.Unix, Home: home.Home, Logger: home.Logger}
	}
	if a.options.Transport == appserver.Unix && a.options.URL == "" {
		a.home, a.options.URL = home.Home, "unix://"+appserver.ControlSocket(home.Home)
	}
	a.options.ClientName, a.options.RequestTimeout, a.options.OnStarting = appserver.PassiveName, patience, nil
	return a
}

// Patient gives each call the usual time, for those that read a whole turn.
func (a Address) Patient() Address {
	a.options.RequestTimeout = 0
	return a
}

// Dial connects, and fails at once if nothing listens.
func (a Address) Dial(ctx context.Context) (*appserver.Conn, error) {
	return appserver.Dial(ctx, a.options)
}

// Absent reports whether Dial failed because nothing listens.
func Absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED)
}

// Active reports whether the daemon runs a turn of the thread at this moment.
// It is false if there is no daemon to say so.
func (a Address) Active(ctx context.Context, threadID string) bool {
	conn, err := a.Dial(ctx)
	if err != nil {
		return false
	}
	defer conn.Close()
	thread, err := conn.ReadThread(ctx, threadID)
	return err == nil && thread.Status.Type == appserver.StatusActive
}
