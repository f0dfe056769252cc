package driver

import (
	"context"
	"errors"
	"testing"

	"github.com/codexsup/go-sdk/codexsup/api"
)

func TestAnExecThatNeverStartedSaysWhy(t *testing.T) {
	run, exit := &execRun{thread: "t", stderr: firstBytes("thread t already has an active writer")}, errors.New("exit status 1")
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := run.result(ctx, exit); !errors.Is(err, api.ErrHeldElsewhere) {
		t.Errorf("a held thread gave %v", err)
	}
	cancel()
	if _, err := run.result(ctx, exit); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gave %v", err)
	}
}
