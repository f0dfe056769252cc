package codexsup

import (
	"context"

	"github.com/codexsup/go-sdk/appserver"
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
	params.Ephemeral = e.Kind != model.Fork
	if e.Kind == model.Fork {
		params.ThreadSource = threadSource
	}
	loaded, err := o.lease.ForkThread(o.s.life, o.fence(e), params)
	return o.subscribed(e, loaded, err)
}

func (o *operation) startThread(e model.Effect) model.Result {
	params := appserver.StartParams{Overrides: o.plan.overrides(e.Selection), ThreadSource: threadSource, DynamicTools: o.plan.tools}
	params.Ephemeral = e.Kind == model.StartSide
	if !o.chat.Locked {
		params.Model = o.chat.Model
	}
	o.plan.declared = toolsFingerprint(o.plan.tools)
	loaded, err := o.lease.StartThread(o.s.life, o.fence(e), params)
	return o.subscribed(e, loaded, err)
}

// subscribed notes the subscription that comes with a new thread.
func (o *operation) subscribed(e model.Effect, loaded appserver.Loaded, err error) model.Result {
	result := o.wrote(e, err)
	if err != nil {
		return result
	}
	result.Thread = loaded.Thread.ID
	result.Selection = model.Selection{Model: loaded.Model, Provider: loaded.ModelProvider}
	// A reply that names a thread we have must not take over its events.
	if place := o.place(result.Thread); result.Thread != "" && o.s.loaded.get(place) == nil {
		o.s.loaded.add(place, o.subscribe(result.Thread, e.Kind == model.Start || e.Kind == model.Fork))
	}
	return result
}

func (o *operation) resume(e model.Effect) model.Result {
	unloaded := o.seen.ID == e.Thread && o.seen.Status.Type == appserver.StatusNotLoaded
	params := appserver.ResumeParams{ThreadID: e.Thread, Overrides: o.plan.resumeOverrides()}
	thread := o.subscribe(e.Thread, true)
	loaded, err := o.lease.ResumeThread(o.s.life, o.fence(e), params)
	if err != nil {
		thread.close()
		return o.wrote(e, err)
	}
	o.s.loaded.add(o.place(e.Thread), thread)
	// Codex reloads an idle thread that has no subscriber, and says so first.
	reloaded := thread.drain(o.s.life)
	return model.Result{Fresh: (unloaded || reloaded) && loaded.Thread.Status.Type != appserver.StatusActive}
}

// unsubscribe uses the connection that has the thread, whichever that is. It
// fails unless our own Codex has also let go of the writer lock.
func (o *operation) unsubscribe(e model.Effect) model.Result {
	place := model.Place{Host: o.chat.Route.Host, Thread: e.Thread}
	if o.req.Key == "" {
		place.Host = o.req.Route.Host
	}
	thread := o.s.loaded.get(place)
	if thread == nil {
		return model.Result{}
	}
	defer o.s.loaded.drop(place)
	if o.lease == nil || o.lease.Conn != thread.conn {
		lease, usable := thread.conn.Retain()
		if !usable {
			thread.letGo(o.s.life)
			return model.Result{}
		}
		o.dropLease()
		o.lease = lease
	}
	thread.freeDescendants(o.s.life)
	status, err := o.lease.Unsubscribe(o.s.life, nil, e.Thread)
	if err != nil || !thread.locks || status == appserver.StatusNotLoaded {
		return o.wrote(e, err)
	}
	ctx, cancel := context.WithTimeout(o.s.life, quietWait)
	defer cancel()
	for {
		event, err := thread.events.Next(ctx)
		if err != nil {
			return model.Result{Outcome: model.Uncertain, Err: nativeError(err, e.Thread)}
		}
		if event.Method == appserver.EventThreadClosed && event.ThreadID == e.Thread {
			return model.Result{}
		}
	}
}

func (o *operation) injectMirror(e model.Effect) model.Result {
	var items []appserver.Injected
	err := o.s.store.View(o.s.life, func(r store.Reader) error {
		messages, err := r.Messages(o.req.Key, 0)
		for _, m := range messages {
			// A reply that was cut short is shown, but not passed off as an answer.
			if m.Imported && (m.Role == mirror.User || m.Status == string(Completed)) {
				items = append(items, appserver.Injected{Role: m.Role, Text: m.Text})
			}
		}
		return err
	})
	if err != nil {
		return model.Result{Outcome: model.NotSent, Err: storeError(err)}
	}
	if len(items) == 0 {
		// A thread has no file, and cannot be resumed, until it has an item.
		items = []appserver.Injected{{Role: "developer", Text: "This conversation has no earlier messages."}}
	}
	return o.inject(e, items...)
}

func (o *operation) inject(e model.Effect, items ...appserver.Injected) model.Result {
	return o.wrote(e, o.lease.InjectItems(o.s.life, o.fence(e), e.Thread, items))
}
