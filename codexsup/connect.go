package codexsup

import (
	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/model"
)

// use leases the reader or the runner of the route's home.
func (o *operation) use(route model.Route, client func(*home) *appserver.Client) error {
	h, err := o.s.setup.Load().home(route)
	if err != nil {
		return err
	}
	lease, err := h.acquire(o.ctx, client(h))
	if err != nil {
		return err
	}
	o.dropLease()
	o.home, o.lease = h, lease
	return nil
}

func reader(h *home) *appserver.Client { return h.reader }
func runner(h *home) *appserver.Client { return h.runner }

func (o *operation) dropLease() {
	if o.lease != nil {
		o.lease.Release()
		o.lease = nil
	}
}

func (o *operation) retire() {
	if o.lease != nil {
		o.lease.Retire()
		o.dropLease()
	}
}

func (o *operation) place(thread string) model.Place {
	return model.Place{Host: o.home.homeID, Thread: thread}
}

func (o *operation) connect(e model.Effect) model.Result {
	// Settling a lost turn comes back here, and the caller may have left by then.
	settling := o.running != ""
	if settling {
		o.ctx = o.s.life
	}
	if err := o.use(e.Route, runner); err != nil {
		return failure(err)
	}
	result := model.Result{Shared: o.home.shared()}
	if thread := o.s.loaded.get(o.place(e.Thread)); thread != nil {
		// Other Chats' turns may keep a retired connection open, and with it the
		// thread's writer lock, for a long time yet. On a shared App Server,
		// another client's archive unloads the thread under us.
		if thread.conn != o.lease.Conn || thread.drain(o.s.life) {
			thread.letGo(o.s.life)
			o.s.loaded.drop(o.place(e.Thread))
		} else {
			result.Warm = thread.policy
		}
	}
	if settling || o.req.Verb == model.Sync || o.req.Verb == model.Abandon {
		return result
	}
	var err error
	if o.plan, err = o.makePlan(); err != nil {
		return failure(err)
	}
	result.Policy = o.plan.fingerprint()
	return result
}
