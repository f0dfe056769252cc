package driver

import (
	"context"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
)

// reply passes an answer on to Codex.
func reply(ctx context.Context, native *appserver.Request, answer api.Answer) error {
	filled := len(answer.Content) > 0 && string(answer.Content) != "{}"
	switch {
	case answer.Decision == api.Decline:
		return native.Decline(ctx)
	case answer.Decision == api.Cancel:
		return native.Cancel(ctx)
	case native.Kind == appserver.RequestUserInput:
		return native.AnswerQuestions(ctx, answer.Answers)
	case native.Kind == appserver.RequestElicitation && filled:
		return native.AcceptForm(ctx, answer.Content)
	}
	return native.Accept(ctx, answer.Decision == api.AcceptForSession && native.CanAcceptForSession())
}
