package main

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/config"
)

// locations are absolute paths, of which only a file that --config names must exist.
type locations struct{ stateDir, codexHome, config string }

// agentHome is the Codex home of an agent's ordinary Chats.
func (here locations) agentHome(agent string) string {
	return filepath.Join(here.stateDir, "agents", agent, "codex-home")
}

func (a *app) locations() (here locations, err error) {
	if here.stateDir, err = codexsup.DefaultStateDir(); err != nil {
		return here, err
	}
	if here.codexHome, err = codexsup.DefaultCodexHome(); err != nil {
		return here, err
	}
	if here.config, err = config.Find(a.Config, here.stateDir); err != nil {
		return here, usage("%v", err)
	}
	here.config, err = filepath.Abs(here.config)
	return here, err
}

func (a *app) loadConfig() (config.Config, error) {
	here, err := a.locations()
	if err != nil {
		return config.Config{}, err
	}
	cfg, err := config.Load(here.config)
	if err != nil {
		return cfg, usage("%v", err)
	}
	a.warnOf(cfg)
	return a.hideToken(cfg), nil
}

// hideToken keeps from Codex the variable that a shell took --token from.
func (a *app) hideToken(cfg config.Config) config.Config {
	const shortest = 8 // less could be any variable's value
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); len(value) >= shortest && (value == a.Token || value == cfg.Gateway.Token) {
			cfg.Settings.AppServer.ClearEnv = append(cfg.Settings.AppServer.ClearEnv, name)
		}
	}
	return cfg
}

func (a *app) warnOf(cfg config.Config) {
	warned := false
	for _, warning := range cfg.Warnings {
		if !slices.Contains(a.warned, warning) {
			a.warn("warning: %s", warning)
			warned = true
		}
	}
	if warned && cfg.NeedsMigration {
		a.hint("To migrate the file: %s", a.next("doctor", "--fix"))
	}
	a.warned = cfg.Warnings
}

// followConfig applies each edit of the file at path until the command ends.
func (a *app) followConfig(ctx context.Context, path string, current config.Config, apply func(config.Config) error) {
	broken := false
	changed := func(next config.Config, err error) {
		next = a.hideToken(next)
		if err == nil && !broken && reflect.DeepEqual(next, current) {
			return
		}
		if err == nil {
			err = apply(next)
		}
		if broken = err != nil; broken {
			a.warn("The configuration is broken, so the last good settings stay in force: %v", err)
			return
		}
		a.hint("The configuration was read again.")
		a.warnOf(next)
		if !reflect.DeepEqual(next.Gateway, current.Gateway) {
			a.warn("The Gateway's address, token, origins and certificate change only with a restart.")
		}
		current = next
	}
	a.background(ctx, func(ctx context.Context) {
		if err := config.Watch(ctx, path, changed); err != nil {
			a.warn("Edits of the configuration will need a restart: %v", err)
		}
	})
}
