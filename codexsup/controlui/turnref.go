package controlui

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

// turnRef names a turn of a Chat, or else of another client's thread.
type turnRef struct {
	Chat   string
	Thread codexsup.Ref
	Turn   string
}

func (c call) turnRef() turnRef { return turnRef{c.field("key"), refIn(c.Form), c.field("turn")} }

func (v Visitor) turn(ctx context.Context, ref turnRef) (codexsup.Turn, error) {
	if ref.Chat == "" {
		return v.Service.Join(ctx, ref.Thread, ref.Turn)
	}
	return v.Service.Attach(ctx, ref.Chat, ref.Turn)
}
