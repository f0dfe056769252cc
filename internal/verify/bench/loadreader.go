package main

import (
	"context"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
)

// keepReading is a client that only looks, and now and then connects anew.
func (l *load) keepReading(running context.Context) error {
	for running.Err() == nil {
		client, err := l.host.dial(context.WithoutCancel(running))
		if err != nil {
			return err
		}
		for range 1 + l.below(40) {
			if !l.rest(running, time.Second) {
				break
			}
			if err := l.read(running, client); running.Err() == nil {
				l.count("Reads: " + outcome(err))
			}
		}
		_ = client.Close() // a client may leave in any state
	}
	return nil
}

func outcome(err error) string {
	if err == nil {
		return "done"
	}
	return "told " + string(codexsup.AsError(err).Code)
}

func (l *load) read(ctx context.Context, service codexsup.Service) (err error) {
	switch l.below(6) {
	case 0:
		_, err = service.Chats(ctx)
	case 1:
		_, err = service.History(ctx, l.senders[l.below(len(l.senders))].key, "")
	case 2:
		_, err = service.Transcript(ctx, codexsup.Ref{ThreadID: l.threads[l.below(len(l.threads))].ID}, codexsup.Page{})
	case 3:
		watching, stop := context.WithTimeout(ctx, 2*time.Second)
		defer stop()
		for _, failure := range service.Watch(watching, codexsup.Query{}) {
			if watching.Err() == nil {
				err = failure
			}
		}
	default:
		for _, failure := range service.List(ctx, codexsup.Query{Search: []string{"", "billing"}[l.below(2)]}) {
			err = failure
		}
	}
	return err
}

// readTranscript needs the server's passive Codex, and so starts it after a kill.
func (l *load) readTranscript(ctx context.Context) error {
	client, err := l.host.dial(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	_, err = client.Transcript(ctx, codexsup.Ref{ThreadID: l.threads[0].ID}, codexsup.Page{})
	return err
}
