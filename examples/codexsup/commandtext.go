package main

import (
	"slices"
	"strings"

	"github.com/codexsup/go-sdk/internal/textx"
)

// commandText is a command line that can be pasted into a shell.
func commandText(args ...string) string {
	words := []string{"codexsup"}
	for _, arg := range args {
		words = append(words, textx.ShellWord(arg))
	}
	return strings.Join(words, " ")
}

// next is the command line that follows this one, on the same Gateway or
// configuration. It leaves out the token.
func (a *app) next(args ...string) string {
	args = slices.Clone(args)
	for i := 1; i < len(args) && a.Err.Width > 0; i++ {
		switch args[i-1] {
		case "--cursor":
			args[i] = shortenCursor(args[i])
		case "--host":
			args[i] = shortHostID(args[i])
		}
	}
	if a.Admin {
		args = append(args, "--admin")
	}
	return commandText(withFlags(args, "--url", a.URL, "--tls-ca", a.TLSCA, "--config", a.Config)...)
}

// withFlags adds each flag that has a value, from pairs of name and value.
func withFlags(args []string, pairs ...string) []string {
	for i := 0; i < len(pairs); i += 2 {
		switch name, value := pairs[i], pairs[i+1]; {
		case strings.HasPrefix(value, "-"):
			args = append(args, name+"="+value)
		case value != "":
			args = append(args, name, value)
		}
	}
	return args
}
