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
	Flags flags `embed:""`

	Demo       demoCommand       `cmd:"" group:"Start" help:"See it work on sample threads, with no account."`
	Sessions   sessionsCommand   `cmd:"" group:"Threads" help:"List the threads of every host."`
	Transcript transcriptCommand `cmd:"" group:"Threads" help:"Read a thread."`
	Follow     followCommand     `cmd:"" group:"Threads" help:"Watch a thread that another process is running."`
	Continue   continueCommand   `cmd:"" group:"Threads" help:"Open a Chat that carries on from a thread and leaves it untouched."`
	Archive    archiveCommand    `cmd:"" group:"Threads" help:"Move threads out of the catalog."`

	Chats   chatsCommand   `cmd:"" group:"Chats" help:"List the Chats."`
	History historyCommand `cmd:"" group:"Chats" help:"Show a Chat's messages."`
	Chat    chatCommand    `cmd:"" group:"Chats" help:"Send a message and stream the reply."`
	Ask     askCommand     `cmd:"" group:"Chats" help:"Ask a side question that leaves the Chat unchanged."`
	Fork    forkCommand    `cmd:"" group:"Chats" help:"Make a new Chat from before one of a Chat's messages."`
	Release releaseCommand `cmd:"" group:"Chats" help:"Free a Chat's thread for Codex itself."`
	Abandon abandonCommand `cmd:"" group:"Chats" help:"Remove a Chat that never had a thread."`
	New     newCommand     `cmd:"" group:"Chats" help:"Make an ordinary Chat, with no source thread."`
	Reset   resetCommand   `cmd:"" group:"Chats" help:"Empty an ordinary Chat."`
	Delete  deleteCommand  `cmd:"" group:"Chats" help:"Remove an ordinary Chat."`

	Serve serveCommand `cmd:"" group:"Serving" help:"Run the Gateway and the web UI."`
	Link  linkCommand  `cmd:"" group:"Serving" help:"Print a new sign-in link for the web UI."`
	Nodes nodesCommand `cmd:"" group:"Serving" help:"Manage the machines that are paired with this Gateway."`
	Node  nodeCommand  `cmd:"" group:"Serving" help:"Be a node of another machine's Gateway."`
	MCP   mcpCommand   `cmd:"" name:"mcp" group:"Serving" help:"Serve the agent tools over MCP, on standard input and output."`

	Doctor     doctorCommand     `cmd:"" group:"Set-up" help:"Check the installation, or say why a thread is missing."`
	Onboard    onboardCommand    `cmd:"" group:"Set-up" help:"Find Codex, check it, and switch supervision on."`
	Version    versionCommand    `cmd:"" group:"Set-up" help:"Print the version."`
	Completion completionCommand `cmd:"" group:"Set-up" help:"Print the completion script for a shell."`
	Complete   completeCommand   `cmd:"" name:"__complete" hidden:"" passthrough:""`
}

func main() { os.Exit(run(context.Background(), console.Open(), os.Args[1:])) }

// run carries out one command line and returns its exit status.
func run(ctx context.Context, screen *console.Console, args []string) int {
	var line commandLine
	helped := false
	parser := kong.Must(&line, kong.Name("codexsup"),
		kong.Description("Supervise OpenAI Codex threads: list, read, continue and archive them, here and on paired machines."),
		kong.Writers(screen.Out, screen.Err), kong.Exit(func(int) { helped = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true, WrapUpperBound: 100}))
	switch {
	case len(args) == 0:
		args = []string{"--help"}
	case args[0] == "help":
		args = append(slices.Clone(args[1:]), "--help")
	case args[0] == "--version":
		args = append([]string{"version"}, args[1:]...)
	}
	parsed, err := parser.Parse(args)
	if helped {
		return statusDone
	}
	if err != nil {
		return report(screen, asksForJSON(args), parseError(err))
	}

	a := newApp(ctx, screen, line.Flags)
	parsed.BindTo(a.ctx, (*context.Context)(nil))
	return report(screen, a.JSON, a.finish(parsed.Run(a)))
}

// asksForJSON reads the flag from a command line that could not be parsed.
func asksForJSON(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
}

func (f flags) Validate() error {
	if f.Timeout != nil && *f.Timeout < 1 {
		return codexsup.ErrInvalidArgument.Errorf("--timeout is a number of milliseconds, 1 or more")
	}
	return nil
}
