package store

import (
	"context"
	"errors"
	"time"

	"github.com/codexsup/go-sdk/internal/syncx"
)

// leadCheck is how often a leader's life is asked after. A death wakes no watcher.
const leadCheck = 500 * time.Millisecond

var leaders = Notes[string]{Kind: "leader"}

// ErrLeadLost is the cause with which the context of [Lead] ends when the store
// has lost its owner, so that another process may lead by now.
var ErrLeadLost = errors.New("the link to the store was lost")

// Lead waits until no other living process has the role, and takes it. It calls
// standby each time that it must wait, with the store's failure if that is why.
// The role is held until the returned context ends, which it does with ctx.
func Lead(ctx context.Context, s Store, role string, standby func(error)) (context.Context, error) {
	for {
		owner, release, err := s.NewOwner()
		if err == nil {
			var taken bool
			if taken, err = takeLead(ctx, s, role, owner); taken && err == nil {
				leading, end := context.WithCancelCause(ctx)
				go func() {
					defer release()
					for s.Alive(owner) && syncx.Sleep(leading, leadCheck) == nil {
					}
					end(ErrLeadLost)
				}()
				return leading, nil
			}
			release()
		}
		if errors.Is(err, ErrNewer) || errors.Is(err, ErrGone) || errors.Is(err, ErrDamaged) {
			return nil, err
		}
		standby(err)
		if err := awaitVacancy(ctx, s, role); err != nil {
			return nil, err
		}
	}
}

// Vacant reports whether no living process has the role.
func Vacant(s Store, r Reader, role string) (bool, error) {
	leader, found, err := leaders.Get(r, "", role)
	return err == nil && (!found || !s.Alive(leader)), err
}

func takeLead(ctx context.Context, s Store, role, owner string) (taken bool, err error) {
	err = s.Update(ctx, func(tx Tx) error {
		if taken, err = Vacant(s, tx, role); !taken {
			return err
		}
		return leaders.Put(tx, "", role, owner)
	})
	return taken, err
}

// awaitVacancy takes no lock. It also ends when the store cannot be read.
func awaitVacancy(ctx context.Context, s Store, role string) error {
	for free := false; !free; {
		if err := syncx.Sleep(ctx, leadCheck); err != nil {
			return err
		}
		err := s.View(ctx, func(r Reader) (err error) {
			free, err = Vacant(s, r, role)
			return err
		})
		free = free || err != nil
	}
	return nil
}
