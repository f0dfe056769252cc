package turns

import (
	"context"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/api"
)

var RequestKinds = map[appserver.RequestKind]api.RequestKind{
	appserver.RequestCommand: api.RequestCommand, appserver.RequestFileChange: api.RequestFileChange,
	appserver.RequestPermissions: api.RequestPermissions, appserver.RequestUserInput: api.RequestUserInput,
	appserver.RequestElicitation: api.RequestElicitation,
}

func Reply(ctx context.Context, native *appserver.Request, answer api.Answer) error {
	switch {
	case answer.Decision == api.Decline:
		return native.Decline(ctx)
	case answer.Decision == api.Cancel:
		return native.Cancel(ctx)
	case native.Kind == appserver.RequestUserInput:
		return native.AnswerQuestions(ctx, answer.Answers)
	case native.Kind == appserver.RequestElicitation && answer.Content != nil:
		return native.AcceptForm(ctx, answer.Content)
	}
	return native.Accept(ctx, answer.Decision == api.AcceptForSession)
}
