package driver

import (
	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/model"
)

// Use leases the reader or the runner of the route's home.
func (o *operation) Use(route model.Route, client func(*homes.Home) *appserver.Client) error {
	h, err := o.s.Homes.Current().Home(route)
	if err != nil {
		return err
	}
	lease, err := h.Acquire(o.ctx, client(h))
	if err != nil {
		return err
	}
	o.DropLease()
	o.home, o.Lease = h, lease
	return nil
}

func reader(h *homes.Home) *appserver.Client { return h.Reader }

func Runner(h *homes.Home) *appserver.Client { return h.Runner }

func (o *operation) DropLease() {
	if o.Lease != nil {
		o.Lease.Release()
		o.Lease = nil
	}
}

func (o *operation) Retire() {
	if o.Lease != nil {
		o.Lease.Retire()
		o.DropLease()
	}
}

func (o *operation) place(thread string) model.Place {
	return model.Place{Host: o.home.HomeID, Thread: thread}
}

func (o *operation) connect(e model.Effect) model.Result {
	// Settling a lost turn comes back here, and the caller may have left by then.
	settling := o.running != ""
	if settling {
		o.ctx = o.s.Life.Alive
	}
	if err := o.Use(e.Route, Runner); err != nil {
		return failure(err)
	}
	result := model.Result{Shared: o.home.Shared()}
	if thread := o.s.Loaded.get(o.place(e.Thread)); thread != nil {
		// Other Chats' turns may keep a retired connection open, and with it the
		// thread's writer lock, for a long time yet. On a shared App Server,
		// another client's archive unloads the thread under us.
		if thread.conn != o.Lease.Conn || thread.drain(o.s.Life.Alive) {
			thread.letGo(o.s.Life.Alive)
			o.s.Loaded.drop(o.place(e.Thread))
		} else {
			result.Warm = thread.policy
		}
	}
	if settling || o.Req.Verb == model.Sync || o.Req.Verb == model.Abandon {
		return result
	}
	var err error
	if o.plan, err = o.makePlan(); err != nil {
		return failure(err)
	}
	result.Policy = o.plan.fingerprint()
	return result
}
