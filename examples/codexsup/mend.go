package main

import (
	"context"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
)

// askToMend puts a refusal that a person can lift to the one at the keyboard:
// a new model provider, or a folder that is gone. It reports whether they did.
func (a *app) askToMend(ctx context.Context, refusal error) (patch codexsup.ChatPatch, mended bool) {
	if refusal == nil || a.Keyboard == nil || asError(refusal).Next == nil {
		return patch, false
	}
	failure := asError(refusal)
	question, known := map[codexsup.Action]string{
		codexsup.StepAllowProvider: "Send them to the new provider? [y/N]: ",
		codexsup.StepSetFolder:     "Folder to work in (Enter alone gives up): ",
	}[failure.Next.Action]
	if !known {
		return patch, false
	}
	a.deadline.stop()
	a.warn("%s", a.Err.Wrap(failure.Message, 0))
	a.Keyboard.Discard()
	text, err := a.Keyboard.Read(ctx, question)
	if text = strings.TrimSpace(text); err != nil || text == "" {
		return patch, false
	}
	if failure.Next.Action == codexsup.StepAllowProvider {
		patch.AllowProviderChange = decisions[strings.ToLower(text)] == codexsup.Accept
		return patch, patch.AllowProviderChange
	}
	dir, err := a.absolute(toHome(text))
	return codexsup.ChatPatch{Cwd: &dir}, err == nil
}

// mending repeats a call that starts a turn, for as long as a person lifts what refuses it.
func (a *app) mending(ctx context.Context, service codexsup.Service, key string, start func() error) error {
	for {
		err := a.begin(start)
		patch, mended := a.askToMend(ctx, err)
		if !mended {
			return err
		}
		if _, err := service.Patch(ctx, key, patch); err != nil {
			return err
		}
	}
}

func (a *app) send(ctx context.Context, service codexsup.Service, key string, in codexsup.Input) (turn codexsup.Turn, err error) {
	err = a.mending(ctx, service, key, func() (err error) {
		turn, err = service.Send(ctx, key, in)
		return err
	})
	return turn, err
}
