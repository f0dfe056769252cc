// Branch continues a thread in a Chat, sends one message and prints the reply.
// The thread itself is only read.
//
//	go run ./examples/branch THREAD "What is left to do?"
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/codexsup/go-sdk/codexsup"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: branch THREAD MESSAGE")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, thread, message string) error {
	sup, err := codexsup.Open(ctx, codexsup.Options{})
	if err != nil {
		return err
	}
	defer sup.Close()

	chat, err := sup.Continue(ctx, codexsup.Ref{ThreadID: thread})
	if err != nil {
		return err
	}
	turn, err := sup.Send(ctx, chat.Key, codexsup.Input{Text: message})
	if err != nil {
		return err
	}
	result, err := turn.Wait(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("%s: %q\n", result.Status, result.Text)
	return nil
}
