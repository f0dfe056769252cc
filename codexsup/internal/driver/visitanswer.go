package driver

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/codexsup/go-sdk/codexsup/api"
	"github.com/codexsup/go-sdk/codexsup/internal/turns"
	"github.com/codexsup/go-sdk/model"
)

const (
	// settleWait is how long Codex gets to show what became of an answer.
	settleWait = 10 * time.Second
	// signWait is how long an approved command gets to show that it runs, and a
	// cancelled turn to end. A command that prints nothing shows only by its end.
	signWait = 250 * time.Millisecond
)

// fate is what became of the command or patch that a request was about.
type fate int

const (
	undecided fate = iota
	performed
	dropped
	// unknown is the fate of one whose turn has gone on, or ended, with no word of it.
	unknown
)

// decidesItem is false for a request that a running command makes, whose item goes on either way.
func (r *joinedRequest) decidesItem() bool {
	return r.Kind == api.RequestFileChange || r.Kind == api.RequestCommand && r.Host == "" && r.native.Action != "writeStdin"
}

func (v *visit) decide(item string, f fate) {
	if v.named != nil && v.named.ItemID == item && v.named.fate == undecided {
		v.named.fate = f
	}
}

func (o *operation) findRequest(model.Effect) model.Result {
	v := o.visit
	if err := v.drain(); err != nil {
		return failure(err)
	}
	i := slices.IndexFunc(v.waiting, func(r *joinedRequest) bool { return r.ID == o.Req.Message })
	if i >= 0 {
		v.named = v.waiting[i]
	}
	return model.Result{Found: i >= 0}
}

func (o *operation) replyJoined(e model.Effect) model.Result {
	if err := o.fence(e)(); err != nil {
		return notSent(err)
	}
	if err := o.visit.drain(); err != nil {
		return notSent(err)
	}
	if !slices.Contains(o.visit.waiting, o.visit.named) {
		return notSent(turns.NoRequest(o.Req.Message))
	}
	if err := turns.CheckOffered(o.visit.named.Request, o.visit.answer); err != nil {
		return notSent(err)
	}
	err := reply(o.s.Life.Alive, o.visit.named.native, o.visit.answer)
	if errors.As(err, new(*api.Error)) {
		return notSent(err)
	}
	return o.wrote(e, err)
}

// awaitSettled tells whose answer Codex took by what became of the command or
// the patch, since Codex itself says only that the request is settled.
func (o *operation) awaitSettled(model.Effect) model.Result {
	v, r := o.visit, o.visit.named
	ctx, cancel := context.WithTimeout(o.s.Life.Alive, settleWait)
	defer cancel()
	if err := v.hearUntil(ctx, func() bool { return !slices.Contains(v.waiting, r) }); err != nil {
		return failure(err)
	}
	result := model.Result{Found: true, Blind: true}
	if turns.NeedsInterrupt(r.Request, v.answer) {
		result.Thread, result.Turn = r.native.ThreadID, r.native.TurnID
	}
	if !r.decidesItem() {
		return result
	}
	decision := v.answer.Decision
	refusing := decision == api.Decline || decision == api.Cancel
	if !refusing {
		ctx, cancel = context.WithTimeout(ctx, signWait)
		defer cancel()
	}
	// With no sign, the answer stays unconfirmed.
	_ = v.hearUntil(ctx, func() bool { return r.fate != undecided })
	if decision == api.Cancel {
		ctx, cancel = context.WithTimeout(ctx, signWait)
		defer cancel()
		_ = v.hearUntil(ctx, func() bool { return r.cutOff })
	}
	switch {
	case r.fate == undecided, r.fate == unknown:
	case refusing != (r.fate == dropped):
		return model.Result{}
	default:
		// Nothing shows whether Codex remembers an approval.
		result.Blind = decision == api.AcceptForSession || decision == api.Cancel && !r.cutOff
	}
	return result
}
