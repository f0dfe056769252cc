package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kardianos/service"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupServing, 60, "service", "Keep the Gateway or a node running, as a service of this user.", &serviceCommand{})
}

type serviceCommand struct {
	Install   serviceInstallCommand   `cmd:"" help:"Start the service now, and at each login."`
	Uninstall serviceUninstallCommand `cmd:"" help:"Stop the service and remove it. The state folder stays."`
}

type serviceFlags struct {
	Node   bool `help:"The service is a node, and not the Gateway."`
	DryRun bool `help:"Show what would happen, and change nothing."`
}

type (
	serviceInstallCommand struct {
		Flags serviceFlags `embed:""`
		Args  []string     `arg:"" optional:"" name:"flag" help:"After --, flags for serve or node run."`
	}
	serviceUninstallCommand struct {
		Flags serviceFlags `embed:""`
	}
)

// servicePlan is what the system is asked to run.
type servicePlan struct {
	OK          bool              `json:"ok"`
	Name        string            `json:"name"`
	Command     []string          `json:"command,omitzero"`
	Environment map[string]string `json:"environment,omitzero"`
	// Unit is systemd's file, on Linux.
	Unit string `json:"unit,omitzero"`

	stateDir, folder string
}

// secretsFile, in the state folder, has the variables that a unit must not show.
const secretsFile = "service.env"

func (f serviceFlags) plan(a *app) (servicePlan, error) {
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		return servicePlan{}, codexsup.ErrUnavailable.Errorf("a service on %s would not have your Codex login; have the system run `codexsup serve` or `codexsup node run` when you log in", runtime.GOOS)
	}
	here, err := a.locations()
	p := servicePlan{OK: true, Name: "codexsup", stateDir: here.stateDir}
	if f.Node {
		p.Name += "-node"
	}
	// Each state folder can have its own.
	if home, _ := os.UserHomeDir(); !samePath(here.stateDir, filepath.Join(home, ".codexsup")) {
		sum := sha256.Sum256([]byte(here.stateDir))
		p.Name += fmt.Sprintf("-%x", sum[:4])
	}
	return p, err
}

func (c *serviceInstallCommand) Run(a *app) error {
	p, err := c.Flags.plan(a)
	if err != nil {
		return err
	}
	if p.Command, err = c.command(a); err != nil {
		return err
	}
	secrets, err := p.takeEnvironment(a)
	if err != nil {
		return err
	}
	// A relative path among the flags must mean what it means here.
	if p.folder = p.stateDir; len(c.Args) > 0 || a.TLSCA != "" {
		if p.folder, err = os.Getwd(); err != nil {
			return err
		}
	}
	if runtime.GOOS == "linux" {
		p.Unit = p.systemdUnit(c.Flags.Node)
	}
	if !c.Flags.DryRun {
		if err := p.install(); err != nil {
			return err
		}
	}
	if len(secrets) > 0 {
		a.warn("The service does not get %s, since others can read its definition. Keep each secret in a file that the configuration names.", strings.Join(secrets, ", "))
	}
	if c.Flags.Node && !slices.Contains(c.Args, "--allow-resume") {
		a.hint("The node will run no turns. To let it, end the command with: -- --allow-resume")
	}
	return a.print(p, func() { p.showInstalled(a, c.Flags.DryRun) })
}

func (c *serviceInstallCommand) command(a *app) ([]string, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	here, err := a.locations()
	args := []string{"serve"}
	switch {
	case err != nil:
		return nil, err
	case !c.Flags.DryRun && strings.Contains(program, "go-build"):
		return nil, usage("this program is a temporary one of `go run`; install it with `go install`, and run that")
	case slices.ContainsFunc(c.Args, func(arg string) bool { return strings.HasPrefix(arg, "--token") }):
		return nil, usage("others can read a service's command line; put the token in the configuration")
	case c.Flags.Node:
		args = withFlags([]string{"node", "run"}, "--url", a.URL, "--tls-ca", a.TLSCA)
	case a.URL != "":
		return nil, usage("the Gateway's service takes no --url; for a node, add --node")
	}
	if a.Config != "" {
		args = append(args, "--config", here.config)
	}
	args = append(args, c.Args...)
	// A mistake would otherwise show only as a service that keeps failing.
	if _, err := newParser(new(commandLine), args).Parse(args); err != nil {
		return nil, parseError(err)
	}
	return append([]string{program}, args...), nil
}

// takeEnvironment copies the variables that say where things are and what is
// allowed. It returns the names of those that are set and hold a secret.
func (p *servicePlan) takeEnvironment(a *app) (secrets []string, err error) {
	here, err := a.locations()
	if err != nil {
		return nil, err
	}
	cfg, err := a.loadConfig()
	p.Environment = map[string]string{"CODEXSUP_HOME": here.stateDir, "CODEX_HOME": here.codexHome}
	for _, pair := range os.Environ() {
		switch name, value, _ := strings.Cut(pair, "="); {
		case value == "":
		case name == "CODEXSUP_TOKEN", slices.Contains(cfg.Settings.AppServer.ClearEnv, name):
			secrets = append(secrets, name)
		case name == "PATH", name == "CODEX_BIN", name == "OPENCLAW_INCLUDE_ROOTS", strings.HasPrefix(name, "OPENCLAW_CODEX_"):
			p.Environment[name] = value
		}
	}
	return secrets, err
}

func (p servicePlan) system() (service.Service, error) {
	if runtime.GOOS == "linux" && service.Platform() != "linux-systemd" {
		return nil, codexsup.ErrUnavailable.Errorf("this system does not run systemd; have its own supervisor run the command that --dry-run shows")
	}
	c := &service.Config{Name: p.Name, EnvVars: p.Environment, WorkingDirectory: p.folder, Option: service.KeyValue{
		"UserService": true, "SystemdScript": p.Unit, "RunAtLoad": true, "LogDirectory": p.stateDir,
	}}
	if len(p.Command) > 0 {
		c.Executable, c.Arguments = p.Command[0], p.Command[1:]
	}
	return service.New(nil, c)
}

func (p servicePlan) install() error {
	system, err := p.system()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(p.stateDir, 0o700); err != nil {
		return err
	}
	if err := system.Install(); err != nil {
		return fmt.Errorf("the service %s was not installed: %w; `codexsup service uninstall` removes an earlier one", p.Name, err)
	}
	if err := system.Start(); err != nil {
		return fmt.Errorf("the service %s is installed and did not start: %w", p.Name, err)
	}
	return nil
}

func (p servicePlan) showInstalled(a *app, dryRun bool) {
	switch {
	case !dryRun:
		a.Out.Printf("The service %s is installed and started.\n", p.Name)
	case p.Unit != "":
		a.Out.Printf("Would install and start the service %s:\n\n%s\n", p.Name, p.Unit)
	default:
		a.Out.Printf("Would install and start the service %s:\n  %s\n", p.Name, commandText(p.Command[1:]...))
		for _, name := range slices.Sorted(maps.Keys(p.Environment)) {
			a.Out.Paint(console.Dim, "  %s=%s\n", name, p.Environment[name])
		}
	}
	if p.Unit == "" {
		a.hint("Its log is in %s.", p.stateDir)
		return
	}
	a.hint("Its log: journalctl --user -u %s\nTo keep it running after you log out: loginctl enable-linger", p.Name)
	a.hint("Variables that Codex needs, such as an API key, go in %s.", filepath.Join(p.stateDir, secretsFile))
}

func (c *serviceUninstallCommand) Run(a *app) error {
	p, err := c.Flags.plan(a)
	if err != nil {
		return err
	}
	if c.Flags.DryRun {
		return a.print(p, func() { a.Out.Printf("Would stop and remove the service %s.\n", p.Name) })
	}
	system, err := p.system()
	if err != nil {
		return err
	}
	_ = system.Stop() // it may not be running
	if err := system.Uninstall(); err != nil {
		return fmt.Errorf("the service %s was not removed: %w", p.Name, err)
	}
	return a.print(p, func() { a.Out.Printf("The service %s is stopped and removed.\n", p.Name) })
}
