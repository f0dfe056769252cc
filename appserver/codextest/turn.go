package codextest

import (
	"context"
	"fmt"

	"github.com/codexsup/go-sdk/appserver"
)

// NewThread starts a real, paginated thread in Codex's working folder, runs a
// turn for each prompt, and returns the thread's id. The thread stays loaded on
// conn, so close conn before another process is to resume or archive it.
func NewThread(ctx context.Context, conn *appserver.Conn, prompts ...string) (string, error) {
	started, err := conn.StartThread(ctx, nil, appserver.StartParams{})
	if err != nil {
		return "", err
	}
	for _, prompt := range prompts {
		if _, err := RunLoaded(ctx, conn, started.Thread.ID, prompt); err != nil {
			return "", err
		}
	}
	return started.Thread.ID, nil
}

// RunTurn loads a thread if need be, runs one turn to its end, and returns that
// turn with all its items. A failed or interrupted turn is no error. Requests
// for approval or input are declined.
func RunTurn(ctx context.Context, conn *appserver.Conn, threadID, text string) (appserver.Turn, error) {
	// Only a resume subscribes conn to a thread that another client has loaded.
	// A new thread cannot be resumed yet, but is subscribed already.
	_, errResume := conn.ResumeThread(ctx, nil, appserver.ResumeParams{ThreadID: threadID})
	turn, err := RunLoaded(ctx, conn, threadID, text)
	if err != nil && errResume != nil {
		return turn, errResume
	}
	return turn, err
}

// RunLoaded is [RunTurn] for a thread that conn has loaded already.
func RunLoaded(ctx context.Context, conn *appserver.Conn, threadID, text string) (appserver.Turn, error) {
	return run(ctx, conn, appserver.TurnParams{ThreadID: threadID, Text: text})
}

// RunPlanning is [RunLoaded] in Plan mode, in which the thread then stays.
func RunPlanning(ctx context.Context, conn *appserver.Conn, threadID, text string) (appserver.Turn, error) {
	return run(ctx, conn, appserver.TurnParams{ThreadID: threadID, Text: text, Model: DefaultModel, Mode: appserver.Mode{Name: appserver.ModePlan}})
}

func run(ctx context.Context, conn *appserver.Conn, params appserver.TurnParams) (appserver.Turn, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	events := conn.Subscribe(params.ThreadID)
	defer events.Close()
	started, err := conn.StartTurn(ctx, nil, params)
	if err != nil {
		return appserver.Turn{}, err
	}
	var items []appserver.Item
	for {
		event, err := events.Next(ctx)
		switch {
		case err != nil:
			return appserver.Turn{}, fmt.Errorf("waiting for the turn to end: %w", err)
		case event.Request != nil:
			_ = event.Request.Decline(ctx) // Another client may have answered.
		case event.Method == appserver.EventItemCompleted && event.TurnID == started.ID:
			items = append(items, *event.Item)
		case event.Method == appserver.EventTurnCompleted && event.Turn.ID == started.ID:
			turn := *event.Turn
			turn.Items = items
			return turn, nil
		}
	}
}
