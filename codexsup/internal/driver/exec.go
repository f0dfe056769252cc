package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/proc"
	"github.com/codexsup/go-sdk/model"
	"github.com/codexsup/go-sdk/nodecmd"
)

// execGrace is how long Codex gets to record an interrupt before it is killed.
const execGrace = 2 * time.Second

// ExecResume runs one turn of `codex exec resume` on a local catalog thread, and
// returns its last message. Ending ctx ends Codex and its children. After any
// error but ErrTurnFailed and ErrUncertain, the prompt did not run.
func (s *Driver) ExecResume(ctx context.Context, ref api.Ref, prompt string) (string, error) {
	in := api.Input{Text: prompt}
	if err := errors.Join(s.Caller.Require(api.ScopeAdmin), turns.CheckInput(s.Caller, &in)); err != nil {
		return "", api.AsError(err)
	}
	t, err := s.Targets.Resolve(ctx, ref)
	switch {
	case err != nil:
		return "", err
	case t.Home == nil:
		return "", api.ErrIneligible.Errorf("the thread is not a local one")
	case t.Home.Shared():
		return "", api.ErrIneligible.Errorf("`codex exec resume` would bypass the configured App Server; use the stdio transport")
	}
	o := s.OnThread(ctx, model.Exec, t)
	o.Input, o.run = in, new(run)
	if err := o.Run(); o.Verdict.Err != nil {
		return "", o.Verdict.Err
	} else if err != nil {
		return "", err
	}
	return o.run.ended.Text, nil
}

func (o *operation) execTurn(e model.Effect) model.Result {
	if err := o.revoked(); err != nil {
		return notSent(err)
	}
	if !homes.IsDir(o.seen.Cwd) {
		return notSent(explain.LostFolder("", o.seen.Cwd))
	}
	o.dropLease() // the turn may take hours
	ctx, cancel := context.WithCancel(o.ctx)
	defer cancel()
	child := &execRun{thread: e.Thread, home: o.home.Dir, stop: cancel}
	text, err := child.result(ctx, child.execute(ctx, o.home.Options, o.seen.Cwd, o.Input.Text))
	if errors.Is(err, api.ErrUncertain) {
		return model.Result{Outcome: model.Uncertain, Err: err}
	}
	o.run.ended = &turns.Ending{Result: api.Result{Text: text}}
	return failure(err)
}

// execRun follows the events that `codex exec --json` prints.
type execRun struct {
	thread, home string
	stop         context.CancelFunc
	lines        nodecmd.Lines
	stderr       firstBytes

	started, astray, completed bool
	text                       string
	failure                    *string
}

func (r *execRun) execute(ctx context.Context, options appserver.Options, cwd, prompt string) error {
	path, env, err := options.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(path, "exec", "resume", "--skip-git-repo-check", "--json", r.thread, "-")
	cmd.Dir, cmd.Env = cwd, env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(prompt), r, &r.stderr
	if err := ctx.Err(); err != nil {
		return err
	}
	child, err := proc.Start(cmd)
	if err != nil {
		return err
	}
	if err = child.Tether(0); err != nil {
		r.stop()
	}
	select {
	case <-child.Done():
	case <-ctx.Done():
		if cmd.Process.Signal(os.Interrupt) != nil || !child.ExitsWithin(execGrace) {
			child.Kill()
		}
	}
	return errors.Join(err, child.Wait())
}

func (r *execRun) Write(p []byte) (int, error) {
	for part := range strings.Lines(string(p)) {
		if r.lines.Add(part, r.hear) != nil {
			r.lines = nodecmd.Lines{} // a huge tool output, whose rest reads as no event
		}
	}
	return len(p), nil
}

func (r *execRun) hear(line []byte) error {
	var event struct {
		Type   string `json:"type"`
		Thread string `json:"thread_id"`
		Item   struct {
			Type string `json:"type"`
			Text string `json:"text"`
		} `json:"item"`
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	if jsonx.Unmarshal(line, &event) != nil {
		return nil
	}
	switch event.Type {
	case "thread.started":
		// Codex starts a new thread when it does not know the one that was named.
		if r.started, r.astray = true, r.astray || event.Thread != r.thread; r.astray {
			r.stop()
		}
	case "item.completed":
		if event.Item.Type == "agent_message" {
			r.text = event.Item.Text
		}
	case "turn.completed":
		r.completed = true
	case "turn.failed":
		r.failure = &event.Error.Message
	}
	return nil
}

// result goes by Codex's events, and by its exit only to explain their absence.
func (r *execRun) result(ctx context.Context, exit error) (string, error) {
	cause := fmt.Errorf("codex exec resume: %v: %q", exit, r.stderr)
	switch {
	case r.astray:
		return "", api.ErrUncertain.Errorf("Codex opened another thread than %s, and was stopped", r.thread)
	case r.started && r.completed:
		return clipNodeMessage(r.text), nil
	case r.started && r.failure != nil:
		return "", api.ErrTurnFailed.Errorf("%s%s", explain.TurnFailed, explain.Scrub(*r.failure, r.home))
	case r.started || exit == nil:
		return "", api.ErrUncertain.Errorf("Codex stopped before the turn's end; the thread's transcript shows how far it got").Because(cause)
	case ctx.Err() != nil:
		return "", api.AsError(ctx.Err())
	case errors.Is(exit, appserver.ErrNotInstalled):
		return "", explain.Native(exit, r.thread)
	case strings.Contains(string(r.stderr), "already has an active writer"):
		return "", explain.Refusal(model.HeldElsewhere, r.thread)
	}
	return "", api.ErrUnavailable.Errorf("Codex did not start the turn; a diagnosis of the thread may say why").Then(api.StepDiagnose, r.thread).Because(cause)
}

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (b *firstBytes) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), 8<<10-len(*b))]...)
	return len(p), nil
}
