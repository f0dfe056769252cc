package main

import (
	"context"

	"github.com/codexsup/go-sdk/codexsup"
)

// suggestHost leaves the error to [app.onAnyHost].
func suggestHost(_ context.Context, _ codexsup.Service, _ codexsup.Ref, err error) error { return err }
