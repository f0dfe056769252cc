package codexsup

import (
	"context"
	"iter"
)

type listing struct{}

type homeCatalog struct{}

func (c *homeCatalog) close()           {}
func (c *homeCatalog) forget(id string) {}

var errNotBuilt = ErrUnavailable.Errorf("not built yet")

func (s *Supervisor) expandID(ctx context.Context, t target) (string, error) { return "", errNotBuilt }

func (s *Supervisor) List(ctx context.Context, q Query) iter.Seq2[Host, error] {
	return func(yield func(Host, error) bool) { yield(Host{}, errNotBuilt) }
}

func (s *Supervisor) Watch(ctx context.Context, q Query) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) { yield(Change{}, errNotBuilt) }
}

func (s *Supervisor) Transcript(ctx context.Context, ref Ref, page Page) (Transcript, error) {
	return Transcript{}, errNotBuilt
}

func (s *Supervisor) Follow(ctx context.Context, ref Ref) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) { yield(Event{}, errNotBuilt) }
}

func (s *Supervisor) Diagnose(ctx context.Context, ref Ref) (Diagnosis, error) {
	return Diagnosis{}, errNotBuilt
}
