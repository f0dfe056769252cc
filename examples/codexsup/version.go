package main

import (
	"runtime"

	"github.com/codexsup/go-sdk/internal/version"
)

func init() {
	register(groupSetup, 80, "version", "Print the version.", &versionCommand{})
}

type versionCommand struct{}

type versionResult struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func (versionCommand) Run(a *app) error {
	v := versionResult{version.Number, runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	return a.print(v, func() { a.Out.Printf("codexsup %s (%s, %s)\n", v.Version, v.Go, v.Platform) })
}
