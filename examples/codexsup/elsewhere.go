package main

import (
	"context"
	"errors"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

// onAnyHost runs a command. If the thread that it named is not on this machine
// and is on one other host, a person's command runs again there. A script is
// told which host to name, so that it never acts on a machine by chance.
func (a *app) onAnyHost(command func() error) error {
	err := command()
	if a.place == nil || a.subject.HostID != "" || a.subject.ThreadID == "" || !isMissingThread(err) {
		return err
	}
	hosts := hostsWith(a.ctx, a.service, a.subject)
	if len(hosts) == 0 {
		return err
	}
	thread, host := codexsup.ShortID(a.subject.ThreadID), hosts[0]
	switch {
	case len(hosts) > 1:
		return codexsup.ErrNotFound.Errorf("thread %s is on %s; choose with --host", thread, hostList(hosts))
	case a.Keyboard == nil || a.JSON:
		return codexsup.ErrNotFound.Errorf("thread %s is on %s; add --host %s", thread, console.Line(host.Label), shortHostID(host.HostID))
	}
	a.hint("Thread %s is on %s.", thread, console.Line(host.Label))
	a.place.Host = host.HostID
	return command()
}

// isMissingThread tells that from a missing turn, request or Chat by the step that the error names.
func isMissingThread(err error) bool {
	failure, ok := errors.AsType[*codexsup.Error](err)
	return ok && failure.Is(codexsup.ErrNotFound) && failure.Next != nil &&
		(failure.Next.Action == codexsup.StepListThreads || failure.Next.Action == codexsup.StepDiagnose)
}

// hostsWith returns the other hosts on which the thread can be read.
func hostsWith(ctx context.Context, service codexsup.Service, ref codexsup.Ref) (found []codexsup.Host) {
	for host, err := range service.List(ctx, codexsup.Query{Agent: ref.Agent, Limit: 1}) {
		if err != nil || host.HostID == codexsup.LocalHost || len(host.Sessions) == 0 {
			continue
		}
		ref.HostID = host.HostID
		if _, err := service.Transcript(ctx, ref, codexsup.Page{Limit: 1}); err == nil {
			found = append(found, host)
		}
	}
	return found
}
