package api

import "context"

// JoinedTurn is a turn that another client runs in Codex's daemon.
//
// That client can answer a request in the same instant, and Codex does not say
// whose answer it took. So a nil error from Answer means only that the answer
// reached Codex, that the request is settled, and that nothing shows another's
// to have won. Use Submit before telling a person that theirs did.
type JoinedTurn interface {
	Turn
	// Submit is Answer, and also reports whether Codex was seen to do all that
	// the answer says. Only a command or a patch is watched for that.
	Submit(ctx context.Context, requestID string, answer Answer) (confirmed bool, err error)
}
