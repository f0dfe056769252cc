package adapter

import (
	"github.com/codexsup/go-sdk/codexsup/internal/browse"
	"github.com/codexsup/go-sdk/codexsup/internal/chats"
	"github.com/codexsup/go-sdk/codexsup/internal/driver"
	"github.com/codexsup/go-sdk/codexsup/internal/fleet"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/codexsup/internal/records"
	"github.com/codexsup/go-sdk/codexsup/internal/target"
)

// Parts are bound to the caller of the Supervisor that they came from.
type Parts struct {
	Store   *records.Store
	Homes   *homes.Registry
	Nodes   *fleet.Nodes
	Targets *target.Locator
	Driver  *driver.Driver
	Chats   *chats.Service
	Browser *browse.Browser
}

// Of takes a *codexsup.Supervisor, whose package sets it and cannot be imported here.
var Of func(supervisor any) Parts
