package main

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/config"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupSetup, 10, "doctor", "Check the installation, or say why a thread is missing.", &doctorCommand{})
}

type doctorCommand struct {
	Thread string `arg:"" optional:"" help:"A thread that is missing or cannot be read."`
	Fix    bool   `help:"Migrate the retired codex-supervisor plugin's settings, and keep a backup."`
	Place  place  `embed:""`
}

type doctorResult struct {
	Findings []codexsup.Finding `json:"findings"`
	// Diff is the migration, whether it was made or is only due.
	Diff string `json:"diff,omitzero"`
}

func (c *doctorCommand) Run(ctx context.Context, a *app) error {
	if c.Fix && a.URL != "" {
		return usage("--fix edits this machine's configuration; run it on the Gateway's machine, without --url")
	}
	var result doctorResult
	if a.URL == "" && (c.Fix || c.Thread == "") {
		if err := c.checkConfig(a, &result); err != nil {
			result.add("config", codexsup.SeverityError, asError(err).Error(), "")
		}
	}
	if !result.failed() {
		findings, err := c.diagnose(ctx, a)
		switch {
		case err == nil:
			result.Findings = append(result.Findings, findings...)
		case errors.Is(err, store.ErrDamaged), errors.Is(err, store.ErrNewer), errors.Is(err, store.ErrGone):
			result.add("store", codexsup.SeverityError, err.Error(), "")
		default:
			// A migration that was made must not go untold.
			if !a.JSON {
				result.show(a)
			}
			return err
		}
	}
	if err := a.print(result, func() { result.show(a) }); err != nil || !result.failed() {
		return err
	}
	return shown{statusFailed}
}

func (c *doctorCommand) diagnose(ctx context.Context, a *app) ([]codexsup.Finding, error) {
	a.deadline.allow(listTimeout)
	service, err := c.Place.connect(ctx, a, codexsup.ScopeAdmin)
	if err != nil {
		return nil, err
	}
	a.subject = c.Place.ref(c.Thread)
	diagnosis, err := service.Diagnose(ctx, a.subject)
	return diagnosis.Findings, err
}

func (c *doctorCommand) checkConfig(a *app, result *doctorResult) error {
	here, err := a.locations()
	if err != nil {
		return err
	}
	path := here.config
	edit, err := config.PlanMigration(path)
	if err != nil {
		return err
	}
	if result.Diff = edit.Diff(); !edit.Empty() && c.Fix {
		backup, err := edit.Apply()
		if err != nil {
			return err
		}
		result.add("config", codexsup.SeverityOK, "migrated "+edit.Path()+"; the old file is "+backup, "")
	} else if !edit.Empty() {
		result.add("config", codexsup.SeverityWarning, edit.Path()+" is due a migration", "`"+a.next("doctor", "--fix")+"` makes it, as the diff shows")
	}
	cfg, err := config.Load(path)
	if err != nil {
		return err
	}
	a.warned = cfg.Warnings
	for _, warning := range cfg.Warnings {
		result.add("config", codexsup.SeverityWarning, warning, "")
	}
	if _, err := os.Stat(path); err != nil {
		result.add("config", codexsup.SeverityOK, "there is no "+path+", so the defaults apply", "")
	} else if len(result.Findings) == 0 {
		result.add("config", codexsup.SeverityOK, path, "")
	}
	return nil
}

func (r *doctorResult) add(check string, severity codexsup.Severity, message, advice string) {
	r.Findings = append(r.Findings, codexsup.Finding{Check: check, Severity: severity, Message: message, Advice: advice})
}

func (r *doctorResult) failed() bool {
	return slices.ContainsFunc(r.Findings, func(f codexsup.Finding) bool { return f.Severity == codexsup.SeverityError })
}

var severityStyles = map[codexsup.Severity]console.Style{
	codexsup.SeverityOK: console.Green, codexsup.SeverityWarning: console.Yellow, codexsup.SeverityError: console.Red,
}

func (r *doctorResult) show(a *app) {
	a.Out.Quote(r.Diff, console.DiffLook)
	for i, f := range r.Findings {
		a.Out.Paint(severityStyles[f.Severity], "%-7s  ", f.Severity)
		a.Out.Paint(console.Bold, "%-8s ", console.Line(f.Check))
		const indent = len("warning  config   ")
		a.Out.Printf("%s\n", a.Out.Wrap(f.Message, indent))
		next := a.stepText(f.Next)
		if later := r.Findings[i+1:]; len(later) > 0 && later[0].Advice == f.Advice && a.stepText(later[0].Next) == next {
			continue // findings with one remedy get it once, after the last
		}
		if f.Advice != "" {
			a.Out.Printf("%*s%s\n", indent, "", a.Out.Wrap(f.Advice, indent))
		}
		if next != "" {
			a.Out.Paint(console.Dim, "%*sNext: %s\n", indent, "", console.Line(next))
		}
	}
}
