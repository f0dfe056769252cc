package codexsup

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/model"
)

// maxLabel bounds a title and a model's name, in bytes.
const maxLabel = 2000

func checkLabels(labels ...*string) error {
	for _, label := range labels {
		if label != nil && len(*label) > maxLabel {
			return ErrInvalidArgument.Errorf("a title or model name is at most %d bytes", maxLabel)
		}
	}
	return nil
}

// NewChat makes an ordinary Chat. It runs on its agent's own Codex home, which
// needs a login of its own, unless [AppServer.HomeScope] is [UserHome].
func (s *Supervisor) NewChat(ctx context.Context, opts ChatOptions) (Chat, error) {
	if err := cmp.Or(s.caller.Require(ScopeWrite), checkLabels(&opts.Title, &opts.Model)); err != nil {
		return Chat{}, err
	}
	a, err := s.setup.Load().agent(opts.Agent)
	if err != nil {
		return Chat{}, err
	}
	name := cmp.Or(opts.Name, randomID())
	if !plainName.MatchString(name) {
		return Chat{}, ErrInvalidArgument.Errorf("a Chat's name is up to 64 letters, digits, '.', '_' and '-'")
	}
	cwd := opts.Cwd
	if cwd == "" {
		if cwd, err = s.workspace(a); err != nil {
			return Chat{}, err
		}
	}
	if !filepath.IsAbs(cwd) || a.ordinary.dir != "" && !isDir(cwd) {
		return Chat{}, ErrInvalidArgument.Errorf("%.300q is not the absolute path of a folder", cwd)
	}
	o := s.newOperation(ctx, a, model.Request{Verb: model.Create, Key: chatKey(a, name), Route: a.ordinary.route()})
	o.newDetails = store.Details{Title: opts.Title, Cwd: cwd, Model: opts.Model}
	if err := o.run(); err != nil {
		return Chat{}, err
	}
	return s.chat(o.req.Key)
}

// workspace is where an agent's ordinary Chats work unless they are told otherwise.
func (s *Supervisor) workspace(a *agent) (string, error) {
	if a.harness.Cwd != "" {
		return a.harness.Cwd, nil
	}
	dir := filepath.Join(s.opts.StateDir, "agents", a.name, "workspace")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", storeError(err)
	}
	return dir, nil
}

// Patch changes a Chat's title, or the model of an ordinary Chat.
func (s *Supervisor) Patch(ctx context.Context, key string, patch ChatPatch) (Chat, error) {
	o, err := s.onChat(ctx, ScopeWrite, model.Remodel, key)
	if err = cmp.Or(err, checkLabels(patch.Title, patch.Model)); err != nil {
		return Chat{}, err
	}
	o.change = func(d *store.Details) {
		d.Title, d.Model = *cmp.Or(patch.Title, &d.Title), *cmp.Or(patch.Model, &d.Model)
	}
	if patch.Model != nil {
		err = o.run()
	} else {
		err = s.amend(ctx, key, o.change)
	}
	if err != nil {
		return Chat{}, err
	}
	return s.chat(key)
}

// amend changes details that neither the lock nor a claim guards.
func (s *Supervisor) amend(ctx context.Context, key string, change func(*store.Details)) error {
	leave, err := s.enter()
	if err != nil {
		return err
	}
	defer leave()
	err = s.store.Update(ctx, func(tx store.Tx) error {
		chat, err := chatIn(tx, key)
		if err != nil {
			return err
		}
		change(&chat.Details)
		chat.UpdatedAt = time.Now().UnixMilli()
		return tx.PutChat(chat)
	})
	if err != nil {
		return storeError(err)
	}
	return nil
}

// Reset empties an ordinary Chat, whose next turn starts a new thread. The old
// thread stays in Codex. It needs [ScopeAdmin], and a locked Chat refuses.
func (s *Supervisor) Reset(ctx context.Context, key string) error {
	return s.edit(ctx, model.Reset, key)
}

// Delete removes an ordinary Chat and its messages. Its thread stays in Codex.
// It needs [ScopeAdmin], and a locked Chat refuses.
func (s *Supervisor) Delete(ctx context.Context, key string) error {
	return s.edit(ctx, model.Delete, key)
}

// edit leaves the Chat with no thread, on its agent's ordinary connection.
func (s *Supervisor) edit(ctx context.Context, verb model.Verb, key string) error {
	o, err := s.onChat(ctx, ScopeAdmin, verb, key)
	if err != nil {
		return err
	}
	o.req.Route = o.agent.ordinary.route()
	if o.chat.Route.Remote() {
		// The folder that it had is on the node.
		cwd, err := s.workspace(o.agent)
		if err != nil {
			return err
		}
		o.change = func(d *store.Details) { d.Cwd = cwd }
	}
	return o.run()
}

// Bind points an ordinary Chat at an existing thread, so that its turns run on
// that very thread. With no HostID the thread is on the Chat's own connection.
// It needs [ScopeAdmin], and a locked Chat refuses.
func (s *Supervisor) Bind(ctx context.Context, key string, ref Ref) (Chat, error) {
	o, err := s.onChat(ctx, ScopeAdmin, model.Rebind, key)
	if err != nil {
		return Chat{}, err
	}
	t := target{agent: o.agent, home: o.agent.ordinary}
	if ref.Agent = o.agent.name; ref.HostID != "" {
		t, err = s.locate(ref)
	} else {
		t.thread, err = threadID(ref.ThreadID)
	}
	if err == nil {
		t, err = s.complete(ctx, t)
	}
	if err != nil {
		return Chat{}, err
	}
	o.req.Route, o.req.Thread = t.route(), t.thread
	o.change = func(d *store.Details) { d.Cwd = cmp.Or(o.seen.Cwd, d.Cwd) }
	if err := o.run(); err != nil {
		return Chat{}, err
	}
	return s.chat(key)
}
