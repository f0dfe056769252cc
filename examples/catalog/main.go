// Catalog prints the threads of the user's Codex home whose titles match its
// argument, and says which process holds each.
//
//	go run ./examples/catalog billing
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
)

func main() {
	if err := run(context.Background(), strings.Join(os.Args[1:], " ")); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, search string) error {
	sup, err := codexsup.Open(ctx, codexsup.Options{})
	if err != nil {
		return err
	}
	defer sup.Close()

	for host, err := range codexsup.All(ctx, sup, codexsup.Query{Search: search}) {
		if err != nil {
			return err
		}
		if host.Error != nil {
			log.Printf("%s: %s", host.Label, host.Error.Message)
		}
		for _, session := range host.Sessions {
			fmt.Printf("%s %q", session.ThreadID, session.Name)
			if session.HeldBy != nil {
				fmt.Printf(" (open in process %d)", session.HeldBy.PID)
			}
			fmt.Println()
		}
	}
	return nil
}
