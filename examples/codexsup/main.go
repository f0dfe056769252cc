package main

import (
	"context"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

// flags are those of every command.
type flags struct {
	JSON        bool   `help:"Print JSON, failures too."`
	Config      string `placeholder:"FILE" help:"Configuration file (default: config.json5 in the state folder)."`
	URL         string `placeholder:"URL" help:"Talk to the Gateway at this ws:// or wss:// address."`
	Token       string `placeholder:"TOKEN" env:"CODEXSUP_TOKEN" help:"Gateway token."`
	Admin       bool   `help:"With --url, ask for operator.admin too, which a paired node's threads need."`
	TLSCA       string `name:"tls-ca" placeholder:"FILE" help:"With --url, trust this certificate in place of the system's."`
	Timeout     *int32 `placeholder:"MS" help:"Give up on a call after this many milliseconds (default: 75000 to list, else 30000)."`
	ExpectFinal bool   `help:"Has no effect: every command waits for its result."`
}

type commandLine struct {
	Flags flags `embed:"" group:"Flags of every command"`
}

func main() { os.Exit(run(context.Background(), console.Open(), os.Args[1:])) }

// run carries out one command line and returns its exit status.
func run(ctx context.Context, screen *console.Console, args []string) int {
	switch {
	case len(args) == 0:
		args = []string{"--help"}
	case args[0] == "help":
		args = append(slices.Clone(args[1:]), "--help")
	case args[0] == "--version":
		args = append([]string{"version"}, args[1:]...)
	}
	var line commandLine
	helped := false
	parser := newParser(&line, args, kong.Writers(screen.Out, screen.Err), kong.Exit(func(int) { helped = true }))
	unparsed := &app{Console: screen, flags: flags{JSON: asksForJSON(args)}}
	whole, err := expandCursors(args)
	if err != nil {
		return unparsed.report(err)
	}
	parsed, err := parser.Parse(fillTarget(parser.Model.Node, whole, screen.Keyboard != nil))
	if helped {
		return statusDone
	}
	if err != nil {
		return unparsed.report(parseError(err))
	}

	a := newApp(ctx, screen, line.Flags)
	parsed.BindTo(a.ctx, (*context.Context)(nil))
	return a.report(a.finish(a.onAnyHost(func() error { return parsed.Run(a) })))
}

func newParser(line *commandLine, args []string, more ...kong.Option) *kong.Kong {
	return kong.Must(line, slices.Concat(commandOptions(args), more, []kong.Option{
		kong.Name("codexsup"),
		kong.Description("Supervise OpenAI Codex: see what waits for you, find old work and carry it on, here and on paired machines."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true, WrapUpperBound: 100}),
	})...)
}

// options returns the part of a command line in which flags count.
func options(args []string) []string {
	if end := slices.Index(args, "--"); end >= 0 {
		return args[:end]
	}
	return args
}

// asksForJSON reads the flag from a command line that could not be parsed.
func asksForJSON(args []string) bool {
	return slices.Contains(options(args), "--json") || slices.Contains(options(args), "--json=true")
}

func (f flags) Validate() error {
	if f.Timeout != nil && *f.Timeout < 1 {
		return codexsup.ErrInvalidArgument.Errorf("--timeout is a number of milliseconds, 1 or more")
	}
	return nil
}
