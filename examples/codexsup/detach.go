package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

const keepName = "__keep"

func init() { register(groupSetup, 110, keepName, "", &keepCommand{}, `hidden:""`) }

// detached is a turn that nobody watches, or why it did not start.
type detached struct {
	TurnID string          `json:"turnId,omitzero"`
	Error  *codexsup.Error `json:"error,omitzero"`
}

func (a *app) detach(ctx context.Context, service codexsup.Service, key string, in codexsup.Input) error {
	var result detached
	err := a.mending(ctx, service, key, func() (err error) {
		if !servedElsewhere(service) {
			result.TurnID, err = a.startKeeper(ctx, key, in)
			return err
		}
		turn, err := service.Send(ctx, key, in)
		if err == nil {
			result.TurnID = turn.ID()
		}
		return err
	})
	if err != nil {
		return err
	}
	return a.print(result, func() { a.hint("It runs without you. To watch it and answer it: %s", a.onSubject("attach")) })
}

// forOwner puts an error's cause into its message, which is all that JSON carries.
func forOwner(err error) *codexsup.Error {
	whole := *asError(err)
	whole.Message = whole.Error()
	return whole.Because(nil)
}

// startKeeper has another process of this program send the message. With no
// serve, a turn lasts only as long as the process that runs it.
func (a *app) startKeeper(ctx context.Context, key string, in codexsup.Input) (turnID string, err error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	message, err := jsonx.Marshal(in)
	if err != nil {
		return "", err
	}
	keeper := exec.Command(program, withFlags([]string{keepName, key}, "--config", a.Config)...)
	keeper.Stdin, keeper.SysProcAttr = bytes.NewReader(message), apart
	keeper.Env = append(os.Environ(), "CODEXSUP_TOKEN="+a.Token)
	output, err := keeper.StdoutPipe()
	if err == nil {
		err = keeper.Start()
	}
	if err != nil {
		return "", fmt.Errorf("no process could be started to keep the turn: %w", err)
	}
	var result detached
	defer context.AfterFunc(ctx, func() { _ = output.Close() })()
	line, err := bufio.NewReader(output).ReadBytes('\n')
	if err := cmp.Or(err, jsonx.Unmarshal(line, &result)); err != nil {
		return "", codexsup.ErrUncertain.Errorf("the process that keeps the turn did not say whether it began; the Chat's history tells").Then(codexsup.StepHistory, key)
	}
	if result.Error != nil {
		return "", result.Error
	}
	return result.TurnID, nil
}

// keepCommand is that process. It reads the message, prints one line, and stays
// until the turn has ended.
type keepCommand struct {
	Key string `arg:""`
}

func (c *keepCommand) Run(ctx context.Context, a *app) error {
	var (
		in      codexsup.Input
		service codexsup.Service
		turn    codexsup.Turn
	)
	message, err := io.ReadAll(os.Stdin)
	if err == nil {
		err = jsonx.Unmarshal(message, &in)
	}
	if err == nil {
		service, err = a.connect(ctx, codexsup.ScopeWrite)
	}
	if err == nil {
		a.deadline.stop()
		turn, err = service.Send(ctx, c.Key, in)
	}
	if err != nil {
		return cmp.Or[error](a.Out.JSONLine(detached{Error: forOwner(err)}), shown{statusFailed})
	}
	_ = a.Out.JSONLine(detached{TurnID: turn.ID()}) // the turn goes on even if its sender has gone
	_, _ = turn.Wait(ctx)                           // the store has how it ended
	return nil
}
