package appserver_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
)

// This runs one turn on a throwaway home. With appserver.Options{} it would use the user's own.
func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	home, err := codextest.CreateHome(ctx, dir, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer home.Close()

	conn, err := appserver.Dial(ctx, home.Options())
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	loaded, err := conn.StartThread(ctx, nil, appserver.StartParams{Ephemeral: true})
	if err != nil {
		log.Fatal(err)
	}
	events := conn.Subscribe(loaded.Thread.ID)
	defer events.Close()
	turn, err := conn.StartTurn(ctx, nil, appserver.TurnParams{ThreadID: loaded.Thread.ID, Text: "hello"})
	for err == nil {
		var event appserver.Event
		switch event, err = events.Next(ctx); {
		case event.Request != nil:
			err = event.Request.Decline(ctx)
		case event.TurnID != turn.ID: // a spawned thread's event
		case event.Method == appserver.EventDelta:
			fmt.Print(event.Delta)
		case event.Method == appserver.EventTurnCompleted:
			return
		}
	}
	log.Fatal(err)
	// Output: You said: hello
}
