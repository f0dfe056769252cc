package main

import (
	"context"
	"os"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

// freshHome makes a home under dir, with every thread on its own provider. The caller closes it.
func freshHome(ctx context.Context, dir string, threads []codextest.Thread) (*codextest.Home, error) {
	home, err := codextest.CreateHome(ctx, dir, notice)
	if err != nil {
		return nil, err
	}
	home.Model.Keep(0)
	for i := range threads {
		threads[i].Provider = codextest.DefaultProvider
	}
	if err := home.Store(threads); err != nil {
		home.Close()
		return nil, err
	}
	return home, nil
}

// environment points a codexsup process at a home and a state folder.
func environment(home *codextest.Home, stateDir string) []string {
	return append(home.Env(), "PATH="+os.Getenv("PATH"), "CODEXSUP_HOME="+stateDir)
}

// embedding is the same for a Supervisor in this process.
func embedding(home *codextest.Home, stateDir string) codexsup.Options {
	return codexsup.Options{
		StateDir: stateDir, CodexHome: home.Dir, Resident: true,
		Settings:  codexsup.Settings{AppServer: codexsup.AppServer{Command: home.Codex}},
		AppServer: func(o *appserver.Options) { o.Env = append(o.Env, home.Env()...) },
	}
}
