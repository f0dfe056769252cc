package main

import (
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/config"
)

func (a *app) configPath() (string, error) {
	stateDir, err := codexsup.DefaultStateDir()
	if err != nil {
		return "", err
	}
	path, err := config.Find(a.Config, stateDir)
	if err != nil {
		return "", usage("%v", err)
	}
	return path, nil
}

func (a *app) loadConfig() (config.Config, error) {
	path, err := a.configPath()
	if err != nil {
		return config.Config{}, err
	}
	cfg, err := config.Load(path)
	if err != nil {
		return cfg, usage("%v", err)
	}
	for _, warning := range cfg.Warnings {
		a.warn("warning: %s", warning)
	}
	return cfg, nil
}
