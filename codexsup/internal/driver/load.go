package driver

import (
	"cmp"
	"fmt"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// Native writes run under the Supervisor's lifetime, not the caller's context:
// giving up on a reply would turn a known outcome into an uncertain one. The
// fence stops a cancelled caller's next write instead.

const threadSource = "appServer"

func (o *operation) fork(e model.Effect) model.Result {
	params := appserver.ForkParams{ThreadID: e.Thread, BeforeTurnID: e.Turn, Overrides: o.plan.overrides(e.Selection)}
	params.Ephemeral = e.Kind != model.ForkThread
	if o.Chat.Mode != "" && o.seen.ID == e.Thread {
		params.Overrides = withEffort(params.Overrides, o.seen.Effort)
	}
	// Where the source's rollout cannot be seen, only Codex can say what it ran under.
	asksPolicy := e.Kind == model.Probe && o.home.Files(o.Lease.Conn) == ""
	if asksPolicy {
		params.Overrides = o.plan.user.Inheriting(o.plan.settings(e.Selection))
	}
	switch e.Kind {
	case model.ForkThread:
		params.ThreadSource = threadSource
	case model.Probe:
		// A probe runs no turn, so it need not wait for them to start.
		params.Overrides = o.plan.user.WithoutMCPServers(params.Overrides)
	}
	if err := o.makeRoom(); err != nil {
		return notSent(explain.Native(err, e.Thread))
	}
	loaded, err := o.Lease.ForkThread(o.s.Life.Alive, o.fence(e), params)
	if asksPolicy && err == nil {
		o.plan.handedDown = &loaded
	}
	return o.subscribed(e, loaded, err)
}

// forkWhole is read-only, with the user's own approval policy: Codex would
// otherwise hand down the source's, or trust the folder in config.toml.
func (o *operation) forkWhole(e model.Effect) model.Result {
	config, err := o.Lease.ReadConfig(o.ctx, o.seen.Cwd)
	if err != nil {
		return notSent(explain.Native(err, e.Thread))
	}
	params := appserver.ForkParams{ThreadID: e.Thread, ThreadSource: "user"}
	params.Overrides = config.Override("", appserver.SandboxReadOnly).Loading(params.Overrides)
	if e.Selection.Provider != ProviderOf(config) {
		params.Model, params.ModelProvider = e.Selection.Model, e.Selection.Provider
	}
	loaded, err := o.Lease.ForkThread(o.s.Life.Alive, o.fence(e), params)
	o.seen = loaded.Thread
	return o.subscribed(e, loaded, err)
}

// ProviderOf is the provider that Codex gives a new thread.
func ProviderOf(config appserver.Config) string { return cmp.Or(config.ModelProvider, "openai") }

func (o *operation) startThread(e model.Effect) model.Result {
	if err := cmp.Or(o.inheritLimit(), o.makeRoom()); err != nil {
		return notSent(err)
	}
	params := appserver.StartParams{Overrides: o.plan.overrides(e.Selection), ThreadSource: threadSource, DynamicTools: o.plan.tools}
	params.Ephemeral = e.Kind == model.StartSide
	if !o.Chat.Locked {
		params.Model = o.Chat.Model
	}
	o.plan.declared = toolsFingerprint(o.plan.tools)
	loaded, err := o.Lease.StartThread(o.s.Life.Alive, o.fence(e), params)
	return o.subscribed(e, loaded, err)
}

// subscribed notes the subscription that comes with a new thread.
func (o *operation) subscribed(e model.Effect, loaded appserver.Loaded, err error) model.Result {
	result := o.wrote(e, err)
	if err != nil {
		return result
	}
	result.Thread, result.Selection = loaded.Thread.ID, model.Selection{Model: loaded.Model, Provider: loaded.ModelProvider}
	// A reply that names a thread we have must not take over its events.
	if result.Thread != "" && o.s.Loaded.get(o.place(result.Thread)) == nil {
		o.keep(o.subscribe(result.Thread, e.Kind == model.Start || e.Kind == model.ForkThread || e.Kind == model.ForkWhole), loaded)
	}
	return result
}

func (o *operation) keep(thread *loadedThread, loaded appserver.Loaded) {
	thread.selection, thread.path = model.Selection{Model: loaded.Model, Provider: loaded.ModelProvider}, loaded.Thread.Path
	thread.mode = loaded.Mode
	o.s.Loaded.add(thread)
	o.taken = thread
}

func (o *operation) resume(e model.Effect) model.Result {
	if err := o.makeRoom(); err != nil {
		return notSent(err)
	}
	unloaded := o.seen.ID == e.Thread && o.seen.Status.Type == appserver.StatusNotLoaded
	if o.Chat.Mode == model.InPlace {
		if warning := pendingTurns(o.ctx, o.Lease.Conn, e.Thread); warning != "" {
			o.run.Notice(warning)
		}
	}
	thread := o.subscribe(e.Thread, true)
	thread.inPlace = o.Chat.Mode == model.InPlace
	loaded, err := o.Lease.ResumeThread(o.s.Life.Alive, o.fence(e), appserver.ResumeParams{ThreadID: e.Thread, Overrides: o.plan.resumeOverrides()})
	if err != nil {
		thread.events.Close()
		return o.wrote(e, err)
	}
	o.keep(thread, loaded)
	// Codex reloads an idle thread that has no subscriber, and says so first.
	reloaded := thread.drain()
	thread.unloaded = false
	// On a private App Server, a turn that runs at once is a goal's or a queue's.
	return model.Result{Fresh: (unloaded || reloaded) && (!thread.shared || loaded.Thread.Status.Type != appserver.StatusActive)}
}

func (o *operation) injectMirror(e model.Effect) model.Result {
	var messages []store.Message
	err := o.s.Store.View(o.s.Life.Alive, func(r store.Reader) (err error) {
		if o.Chat, err = records.ChatIn(r, o.Req.Key); err == nil {
			messages, err = r.Messages(o.Req.Key, 0)
		}
		return err
	})
	if err != nil {
		return notSent(explain.Store(err))
	}
	return o.inject(e, injection(messages, o.Chat.Origin.LeftOut)...)
}

// injection gives the model what the user sees of the source, and tells it what is missing.
func injection(messages []store.Message, leftOut int) (items []appserver.Injected) {
	note := func(format string, args ...any) {
		items = append(items, appserver.Injected{Role: "developer", Text: fmt.Sprintf(format, args...)})
	}
	if leftOut > 0 {
		note("The oldest %d messages of this conversation were left out for their size. Ask the user if you need them.", leftOut)
	}
	for i, m := range messages {
		if !m.Imported {
			continue
		}
		items = append(items, appserver.Injected{Role: m.Role, Text: m.Text})
		if endsTurn := i+1 == len(messages) || messages[i+1].Turn != m.Turn; endsTurn && m.Status != string(api.Completed) {
			note("The turn above was cut short (%s), so its work may be unfinished.", m.Status)
		}
	}
	if len(items) == 0 {
		// A thread has no file, and cannot be resumed, until it has an item.
		note("This conversation has no earlier messages.")
	}
	return items
}

func (o *operation) refresh(e model.Effect) model.Result {
	return o.inject(e, o.instructionsFor(o.take(e.Thread)))
}

func (o *operation) inject(e model.Effect, items ...appserver.Injected) model.Result {
	return o.wrote(e, o.Lease.InjectItems(o.s.Life.Alive, o.fence(e), e.Thread, items))
}
