package main

import (
	"runtime"
	"runtime/debug"
)

type versionCommand struct{}

type versionResult struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

func (versionCommand) Run(a *app) error {
	v := versionResult{version(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	return a.print(v, func() { a.Out.Printf("codexsup %s (%s, %s)\n", v.Version, v.Go, v.Platform) })
}
