package gateway

import (
	"context"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
)

type healthResult struct {
	done
	Time int64 `json:"ts"`
}

var health = reading("health", func(context.Context, *call, none) (healthResult, error) {
	return healthResult{done{true}, time.Now().UnixMilli()}, nil
}, codexsup.ScopeRead).leniently()
