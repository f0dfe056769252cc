package codexsup_test

import (
	"context"
	"fmt"
	"log"

	"github.com/codexsup/go-sdk/codexsup"
)

// A bot tells of each turn that ends, and shows what a waiting terminal asks for.
func ExampleSupervisor_WatchStatus() {
	ctx := context.Background()
	sup, err := codexsup.Open(ctx, codexsup.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer sup.Close()
	for overview, err := range sup.WatchStatus(ctx, codexsup.StatusQuery{}) {
		if err != nil {
			log.Print(err)
			return
		}
		for _, work := range overview.Changed {
			fmt.Println(work.State, work.Name, work.Doing)
			if work.State != codexsup.WorkWaiting || !work.Joinable {
				continue
			}
			turn, err := sup.Join(ctx, codexsup.Ref{HostID: work.HostID, ThreadID: work.ThreadID}, work.TurnID)
			if err != nil {
				log.Print(err)
				continue
			}
			// Once a person has seen one of them, pass its ID to turn.Answer.
			fmt.Println(turn.Requests(ctx))
		}
	}
}
