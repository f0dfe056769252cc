package agenttools

import (
	"cmp"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/internal/toolinput"
	"github.com/codexsup/go-sdk/model"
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

// onTurn steers or interrupts the turn that a thread is running. It never loads a
// thread or starts a turn.
func (r *toolRun) onTurn(in toolinput.Session, verb model.Verb, expected string, message api.Input) (any, error) {
	return r.onSession(in, func(v *visit, thread found) (any, error) {
		if thread.Status.Type != appserver.StatusActive {
			return nil, api.ErrIneligible.Errorf("thread %s is %s on this endpoint, and these tools act only on a running turn; to carry on from it, continue it as a Chat", thread.ID, thread.Status.Type).Then(api.StepContinue, thread.ID)
		}
		turn, err := v.control(thread, verb, expected, message)
		report := turnReport{Summary: "codex interrupted: " + turn}
		if verb == model.Steer {
			report.Summary, report.Result.Mode = "codex steer: "+turn, "steer"
		}
		report.Result.EndpointID, report.Result.ThreadID, report.Result.TurnID = v.endpoint.ID, thread.ID, turn
		return report, err
	})
}

// control returns the native turn that it acted on.
func (v *visit) control(thread found, verb model.Verb, expected string, message api.Input) (string, error) {
	_, agent, err := v.calling()
	if err != nil {
		return "", err
	}
	req := model.Request{Verb: verb, Thread: thread.ID, Turn: expected}
	if v.endpoint.Home != nil {
		req.Route = v.endpoint.Home.Route()
	}
	o := v.s.Driver.Gated(v.ready).NewOperation(v.ctx, agent, req)
	o.Input = message
	if err := o.Over(thread.on); err != nil {
		return "", err
	}
	err = o.Run()
	return o.Verdict.Subject, err
}

func (r *toolRun) steerSession(in toolinput.SessionSend) (any, error) {
	r.write = true
	message := api.Input{Text: in.Text}
	switch err := cmp.Or(r.allowed(), turns.CheckInput(r.s.Caller, &message)); {
	case err != nil:
		return nil, err
	case in.Mode == "start":
		return nil, api.ErrIneligible.Errorf("this tool never starts a turn; steer a running one, or continue an idle thread as a Chat").Then(api.StepContinue, in.ThreadID)
	case in.Mode != "" && in.Mode != "auto" && in.Mode != "steer":
		return nil, api.ErrInvalidArgument.Errorf(`mode %.80q is neither "auto" nor "steer"`, in.Mode)
	}
	return r.onTurn(in.Session, model.Steer, "", message)
}

func (r *toolRun) interruptSession(in toolinput.SessionInterrupt) (any, error) {
	r.write = true
	return r.onTurn(in.Session, model.Interrupt, in.TurnID, api.Input{})
}
