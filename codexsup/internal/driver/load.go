package driver

import (
	"context"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/internal/mirror"
	"github.com/codexsup/go-sdk/model"
)

// Native writes run under the Supervisor's lifetime, not the caller's context:
// giving up on a reply would turn a known outcome into an uncertain one. The
// fence stops a cancelled caller's next write instead.

const threadSource = "appServer"

func (o *operation) fork(e model.Effect) model.Result {
	params := appserver.ForkParams{ThreadID: e.Thread, BeforeTurnID: e.Turn, Overrides: o.plan.overrides(e.Selection)}
	params.Ephemeral = e.Kind != model.ForkThread
	if e.Kind == model.ForkThread {
		params.ThreadSource = threadSource
	}
	loaded, err := o.Lease.ForkThread(o.s.Life.Alive, o.fence(e), params)
	return o.Subscribed(e, loaded, err)
}

func (o *operation) startThread(e model.Effect) model.Result {
	params := appserver.StartParams{Overrides: o.plan.overrides(e.Selection), ThreadSource: threadSource, DynamicTools: o.plan.tools}
	params.Ephemeral = e.Kind == model.StartSide
	if !o.Chat.Locked {
		params.Model = o.Chat.Model
	}
	o.plan.declared = toolsFingerprint(o.plan.tools)
	loaded, err := o.Lease.StartThread(o.s.Life.Alive, o.fence(e), params)
	return o.Subscribed(e, loaded, err)
}

// Subscribed notes the subscription that comes with a new thread.
func (o *operation) Subscribed(e model.Effect, loaded appserver.Loaded, err error) model.Result {
	result := o.wrote(e, err)
	if err != nil {
		return result
	}
	result.Thread = loaded.Thread.ID
	result.Selection = model.Selection{Model: loaded.Model, Provider: loaded.ModelProvider}
	// A reply that names a thread we have must not take over its events.
	if place := o.place(result.Thread); result.Thread != "" && o.s.Loaded.get(place) == nil {
		o.s.Loaded.add(place, o.subscribe(result.Thread, e.Kind == model.Start || e.Kind == model.ForkThread))
	}
	return result
}

func (o *operation) resume(e model.Effect) model.Result {
	unloaded := o.seen.ID == e.Thread && o.seen.Status.Type == appserver.StatusNotLoaded
	params := appserver.ResumeParams{ThreadID: e.Thread, Overrides: o.plan.resumeOverrides()}
	thread := o.subscribe(e.Thread, true)
	loaded, err := o.Lease.ResumeThread(o.s.Life.Alive, o.fence(e), params)
	if err != nil {
		thread.close()
		return o.wrote(e, err)
	}
	o.s.Loaded.add(o.place(e.Thread), thread)
	// Codex reloads an idle thread that has no subscriber, and says so first.
	reloaded := thread.drain(o.s.Life.Alive)
	return model.Result{Fresh: (unloaded || reloaded) && loaded.Thread.Status.Type != appserver.StatusActive}
}

// Unsubscribe uses the connection that has the thread, whichever that is. It
// fails unless our own Codex has also let go of the writer lock.
func (o *operation) Unsubscribe(e model.Effect) model.Result {
	place := model.Place{Host: o.Chat.Route.Host, Thread: e.Thread}
	if o.Req.Key == "" {
		place.Host = o.Req.Route.Host
	}
	thread := o.s.Loaded.get(place)
	if thread == nil {
		return model.Result{}
	}
	defer o.s.Loaded.drop(place)
	if o.Lease == nil || o.Lease.Conn != thread.conn {
		lease, usable := thread.conn.Retain()
		if !usable {
			thread.letGo(o.s.Life.Alive)
			return model.Result{}
		}
		o.DropLease()
		o.Lease = lease
	}
	thread.freeDescendants(o.s.Life.Alive)
	status, err := o.Lease.Unsubscribe(o.s.Life.Alive, nil, e.Thread)
	if err != nil || !thread.locks || status == appserver.StatusNotLoaded {
		return o.wrote(e, err)
	}
	ctx, cancel := context.WithTimeout(o.s.Life.Alive, quietWait)
	defer cancel()
	for {
		event, err := thread.events.Next(ctx)
		if err != nil {
			return model.Result{Outcome: model.Uncertain, Err: explain.Native(err, e.Thread)}
		}
		if event.Method == appserver.EventThreadClosed && event.ThreadID == e.Thread {
			return model.Result{}
		}
	}
}

func (o *operation) injectMirror(e model.Effect) model.Result {
	var items []appserver.Injected
	err := o.s.Store.View(o.s.Life.Alive, func(r store.Reader) error {
		messages, err := r.Messages(o.Req.Key, 0)
		for _, m := range messages {
			// A reply that was cut short is shown, but not passed off as an answer.
			if m.Imported && (m.Role == mirror.User || m.Status == string(api.Completed)) {
				items = append(items, appserver.Injected{Role: m.Role, Text: m.Text})
			}
		}
		return err
	})
	if err != nil {
		return model.Result{Outcome: model.NotSent, Err: explain.Store(err)}
	}
	if len(items) == 0 {
		// A thread has no file, and cannot be resumed, until it has an item.
		items = []appserver.Injected{{Role: "developer", Text: "This conversation has no earlier messages."}}
	}
	return o.inject(e, items...)
}

func (o *operation) inject(e model.Effect, items ...appserver.Injected) model.Result {
	return o.wrote(e, o.Lease.InjectItems(o.s.Life.Alive, o.fence(e), e.Thread, items))
}
