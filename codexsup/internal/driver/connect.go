package driver

import (
	"cmp"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/model"
)

// connection is the physical connection that an operation uses.
type connection struct {
	home  *homes.Home
	Lease *appserver.Lease
	// seen is the thread that was last read, and holder the last process seen to hold one.
	seen   appserver.Thread
	holder *api.Holder
	// descendants are those that were last listed, but for archived ones.
	descendants     []string
	descendantBytes int64
	// taken is the warm thread whose events the operation has taken over.
	taken *loadedThread
	// doubted is another connection than Lease's, on which letting go has failed.
	doubted *appserver.Conn
}

// use leases the reader or the runner of the route's home.
func (o *operation) use(route model.Route, client func(*homes.Home) *appserver.Client) error {
	h, err := o.s.Homes.Current().Home(route)
	if err != nil {
		return err
	}
	lease, err := h.Acquire(o.ctx, client(h))
	if err != nil {
		return err
	}
	o.dropLease()
	o.home, o.Lease = h, lease
	return nil
}

func reader(h *homes.Home) *appserver.Client { return h.Reader }
func runner(h *homes.Home) *appserver.Client { return h.Runner }

func (o *operation) dropLease() {
	if o.Lease != nil {
		o.Lease.Release()
		o.Lease = nil
	}
}

// disconnect comes while the operation still has its claim.
func (o *operation) disconnect() {
	if o.taken != nil {
		o.s.rest(o.taken, o.run.started())
	}
	o.dropLease()
}

func (o *operation) retire(model.Effect) model.Result {
	if o.doubted != nil {
		o.dropLease()
		o.Lease, _ = o.doubted.Retain()
		o.doubted = nil
	}
	if o.Lease != nil {
		o.Lease.Retire()
		o.dropLease()
	}
	return model.Result{}
}

// place is a thread on the host of the operation's Chat or thread.
func (o *operation) place(thread string) model.Place {
	return model.Place{Host: cmp.Or(o.Chat.Route.Host, o.Req.Route.Host), Thread: thread}
}

// take returns a thread that this process has loaded, or nil. Its events are the
// operation's to read from now on.
func (o *operation) take(thread string) *loadedThread {
	loaded := o.s.Loaded.take(o.place(thread))
	if loaded != nil {
		o.taken = loaded
	}
	return loaded
}

func (o *operation) connect(e model.Effect) model.Result {
	// Settling a lost turn comes back here, and the caller may have left by then.
	settling := o.run.sent()
	if settling {
		o.ctx = o.s.Life.Alive
	}
	if err := o.use(e.Route, runner); err != nil {
		return failure(err)
	}
	result := model.Result{Shared: o.home.Shared()}
	if thread := o.take(e.Thread); thread != nil {
		// On a shared App Server, another client's archive unloads the thread under us.
		if result.Stale = thread.drain() || thread.conn != o.Lease.Conn || thread.lostRollout(); result.Stale {
			return result
		}
		result.Warm, result.Stirred = thread.policy, thread.stirred
	}
	if settling || !o.Req.Verb.Traits().Plans {
		return result
	}
	if cwd := cmp.Or(o.Chat.Cwd, o.seen.Cwd); o.home.Dir != "" && !homes.IsDir(cwd) {
		return failure(explain.LostFolder(o.Req.Key, cwd))
	}
	var err error
	if o.plan, err = o.makePlan(); err != nil {
		return failure(err)
	}
	if o.Chat.Mode != "" && o.Req.Verb != model.Ask {
		o.plan.keepThreadsOwn()
	}
	result.Policy = o.plan.fingerprint()
	return result
}
