package agenttools

import (
	"cmp"
	"fmt"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/explain"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/internal/toolinput"
)

type turnReport struct {
	Summary string `json:"summary"`
	Result  struct {
		EndpointID string `json:"endpointId"`
		ThreadID   string `json:"threadId"`
		Mode       string `json:"mode,omitzero"`
		TurnID     string `json:"turnId"`
	} `json:"result"`
}

// onTurn writes to the turn that a thread is running. It never loads a thread or starts a turn.
func (r *toolRun) onTurn(in toolinput.Session, done, mode string, write func(thread found, turn string, fence appserver.Fence) error) (any, error) {
	return r.onSession(in, func(v *visit, thread found) (any, error) {
		turn, err := v.activeTurn(thread)
		if err != nil {
			return nil, err
		}
		if err := write(thread, turn, v.fence(thread.on)); err != nil {
			return nil, explain.Write(err, thread.ID)
		}
		report := turnReport{Summary: fmt.Sprintf("codex %s: %s", done, turn)}
		report.Result.EndpointID, report.Result.ThreadID, report.Result.Mode, report.Result.TurnID = v.endpoint.ID, thread.ID, mode, turn
		return report, nil
	})
}

func (r *toolRun) steerSession(in toolinput.SessionSend) (any, error) {
	r.write = true
	message := api.Input{Text: in.Text}
	switch err := cmp.Or(r.allowed(), turns.CheckInput(r.s.Caller, &message)); {
	case err != nil:
		return nil, err
	case in.Mode == "start":
		return nil, api.ErrIneligible.Errorf("this tool never starts a turn; steer a running one, or carry on from an idle thread with `codexsup continue`")
	case in.Mode != "" && in.Mode != "auto" && in.Mode != "steer":
		return nil, api.ErrInvalidArgument.Errorf(`mode %.80q is neither "auto" nor "steer"`, in.Mode)
	}
	return r.onTurn(in.Session, "steer", "steer", func(thread found, turn string, fence appserver.Fence) error {
		return thread.on.SteerTurn(r.s.Life.Alive, fence, thread.ID, turn, message.Text, "")
	})
}

func (r *toolRun) interruptSession(in toolinput.SessionInterrupt) (any, error) {
	r.write = true
	return r.onTurn(in.Session, "interrupted", "", func(thread found, turn string, fence appserver.Fence) error {
		if in.TurnID != "" && in.TurnID != turn {
			return api.ErrIneligible.Errorf("thread %s is running turn %s, not %.80q; nothing was interrupted", thread.ID, turn, in.TurnID)
		}
		return thread.on.InterruptTurn(r.s.Life.Alive, fence, thread.ID, turn)
	})
}
