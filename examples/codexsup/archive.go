package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/examples/codexsup/internal/console"
)

func init() {
	register(groupThreads, 70, "archive", "Move threads out of the catalog.", &archiveCommand{})
}

type archiveCommand struct {
	Threads              []string `arg:"" optional:"" name:"thread" help:"Ids, or the short forms that the table shows."`
	OlderThan            age      `placeholder:"AGE" help:"Take every thread unused for this long, such as 36h, 30d or 8w."`
	Cwd                  *string  `placeholder:"DIR" help:"Take every thread in this folder or below it."`
	ConfirmNoOtherRunner bool     `help:"Your word that no other Codex client is using these threads."`
	DryRun               bool     `help:"Show what would happen, and archive nothing."`
	Place                place    `embed:""`
}

// age is a length of time. It has no "m", which could be minutes or months.
type age time.Duration

var (
	ageForm  = regexp.MustCompile(`^([1-9]\d{0,3})([hdw])$`)
	ageUnits = map[string]time.Duration{"h": time.Hour, "d": day, "w": 7 * day}
)

func (d *age) UnmarshalText(text []byte) error {
	parts := ageForm.FindStringSubmatch(string(text))
	if parts == nil {
		return errors.New("give hours, days or weeks, such as 36h, 30d or 8w")
	}
	n, err := strconv.Atoi(parts[1])
	*d = age(time.Duration(n) * ageUnits[parts[2]])
	return err
}

type (
	// archivedResult is OpenClaw's, with the descendants if there are any.
	archivedResult struct {
		OK          bool     `json:"ok"`
		Descendants []string `json:"descendants,omitempty"`
	}
	archiveResults struct {
		Results []archiveResult `json:"results"`
	}
	archiveResult struct {
		ThreadID    string          `json:"threadId"`
		Name        string          `json:"name,omitzero"`
		UpdatedAt   int64           `json:"updatedAt,omitzero"`
		Bytes       int64           `json:"bytes,omitzero"`
		Archived    bool            `json:"archived"`
		Descendants []string        `json:"descendants,omitempty"`
		Error       *codexsup.Error `json:"error,omitzero"`
	}
)

func (c *archiveCommand) Run(ctx context.Context, a *app) error {
	filtered := c.OlderThan != 0 || c.Cwd != nil
	switch {
	case filtered == (len(c.Threads) > 0):
		return usage("name the threads to archive, or choose them with --older-than and --cwd, but not both")
	case slices.ContainsFunc(c.Threads, func(id string) bool { return strings.TrimSpace(id) == "" }):
		return errBlankTarget
	case c.Cwd != nil && *c.Cwd == "":
		return usage("--cwd is blank, which would take the threads of every folder")
	case !c.ConfirmNoOtherRunner && !c.DryRun:
		return codexsup.ErrConfirmationRequired.Errorf("Codex cannot rule out another client starting work on a thread as it is archived; " +
			"close other Codex clients and add --confirm-no-other-runner, or preview with --dry-run")
	}
	service, err := c.Place.connect(ctx, a, codexsup.ScopeWrite)
	if err != nil {
		return err
	}
	if len(c.Threads) == 1 && !c.DryRun {
		return c.archiveOne(ctx, a, service)
	}
	results := make([]archiveResult, len(c.Threads))
	for i, id := range c.Threads {
		results[i].ThreadID = id
	}
	if filtered {
		if results, err = c.choose(ctx, a, service); err != nil {
			return err
		}
	}
	return c.archiveAll(ctx, a, service, results)
}

func (c *archiveCommand) archive(ctx context.Context, service codexsup.Service, id string) (codexsup.Archived, error) {
	archived, err := service.Archive(ctx, c.Place.ref(id), codexsup.ArchiveOptions{ConfirmNoOtherRunner: c.ConfirmNoOtherRunner, DryRun: c.DryRun})
	if !isMissingThread(err) && !errors.Is(err, codexsup.ErrInvalidArgument) {
		return archived, err
	}
	// A Chat may have two threads, its source and its own, so neither is taken for it.
	if found, _ := c.Place.find(ctx, service, id); found.Chat != nil && !isThread(id, found.Ref.ThreadID) {
		err = codexsup.ErrNotFound.Errorf("%s is a Chat, and only threads are archived; closing it puts its thread in the catalog", shortKey(found.Chat.Key)).
			Then(codexsup.StepClose, found.Chat.Key)
	}
	return archived, err
}

func (c *archiveCommand) archiveOne(ctx context.Context, a *app, service codexsup.Service) error {
	a.subject = c.Place.ref(c.Threads[0])
	archived, err := c.archive(ctx, service, c.Threads[0])
	if err != nil {
		return err
	}
	return a.print(archivedResult{true, archived.Descendants}, func() {
		a.Out.Printf("Archived Codex thread %s.\n", console.Line(cmp.Or(archived.ThreadID, c.Threads[0])))
		a.showDescendants(archived.Descendants)
		a.hint("To undo: %s", a.stepText(&codexsup.Step{Action: codexsup.StepUnarchive, Target: archived.ThreadID}))
	})
}

// choose lists to the end before anything is archived, so that a list that fails archives nothing.
func (c *archiveCommand) choose(ctx context.Context, a *app, service codexsup.Service) (chosen []archiveResult, err error) {
	q := codexsup.Query{Agent: c.Place.Agent, HostIDs: []string{cmp.Or(c.Place.Host, codexsup.LocalHost)}}
	if c.Cwd != nil {
		if q.Cwd, err = a.absolute(*c.Cwd); err != nil {
			return nil, err
		}
	}
	hosts, err := a.list(ctx, service, q, true)
	if err != nil {
		return nil, err
	}
	before := time.Now().Add(-time.Duration(c.OlderThan))
	for _, s := range hosts[0].Sessions {
		if c.OlderThan == 0 || lastUsed(s).Before(before) {
			chosen = append(chosen, archiveResult{ThreadID: s.ThreadID, Name: s.Name, UpdatedAt: lastUsed(s).Unix()})
		}
	}
	return chosen, nil
}

// archiveAll gives every thread a result, also after a signal or a timeout.
func (c *archiveCommand) archiveAll(ctx context.Context, a *app, service codexsup.Service, results []archiveResult) error {
	// gone has the threads that this command has moved, by each form of their id.
	gone := map[string]string{}
	passed, bytes, status := 0, int64(0), statusDone
	for i := range results {
		r := &results[i]
		a.Status("%s %d of %d", bar(i, len(results)), i, len(results))
		archived, err := codexsup.Archived{ThreadID: gone[strings.ToLower(r.ThreadID)]}, context.Cause(ctx)
		if err == nil && archived.ThreadID == "" {
			a.deadline.start()
			archived, err = c.archive(ctx, service, r.ThreadID)
		}
		if err != nil {
			if r.Error = asError(err); r.Error.Refused() && status != statusFailed {
				status = statusRefused
			} else {
				status = statusFailed
			}
		} else {
			passed++
			r.ThreadID, r.Archived, r.Descendants = cmp.Or(archived.ThreadID, r.ThreadID), !c.DryRun, archived.Descendants
			if c.DryRun {
				r.Name, r.UpdatedAt, r.Bytes = cmp.Or(r.Name, archived.Name), cmp.Or(r.UpdatedAt, archived.UpdatedAt), archived.Bytes
				bytes += r.Bytes
			} else {
				r.UpdatedAt = 0
			}
			for _, id := range append([]string{r.ThreadID}, r.Descendants...) {
				gone[id], gone[codexsup.ShortID(id)] = id, id
			}
		}
		if !a.JSON && (err == nil || err != context.Cause(ctx)) {
			a.showArchived(*r)
		}
	}
	err := a.print(archiveResults{results}, func() {
		if cause := context.Cause(ctx); cause != nil {
			a.warn("The rest were not tried: %v.", cause)
		}
		if c.DryRun {
			a.hint("%d of %s would be archived (%s). Nothing was changed.", passed, count(len(results), "thread"), size(bytes))
		} else {
			a.hint("Archived %d of %s.", passed, count(len(results), "thread"))
		}
		if !c.DryRun && passed > 0 {
			a.hint("To undo, give their ids to `codexsup unarchive`.")
		}
	})
	if status != statusDone {
		return shown{status}
	}
	return err
}

func bar(done, total int) string {
	const width = 30
	full := width * done / total
	return strings.Repeat("█", full) + strings.Repeat("░", width-full)
}

func (a *app) showArchived(r archiveResult) {
	const verdict = "%-13s  "
	switch {
	case r.Error != nil:
		a.Out.Paint(console.Red, verdict, "not archived")
	case r.Archived:
		a.Out.Paint(console.Green, verdict, "archived")
	default:
		a.Out.Paint(console.Yellow, verdict, "would archive")
	}
	if r.Bytes > 0 {
		facts := fmt.Sprintf("%s  %10s  %8s  ", console.Line(a.threadID(r.ThreadID)), a.moment(time.Unix(r.UpdatedAt, 0)), size(r.Bytes))
		a.Out.Printf("%s\n", strings.TrimSpace(facts+a.Out.Fit(r.Name, len("would archive  ")+len(facts))))
	} else {
		a.Out.Printf("%s\n", a.Out.Fit(a.threadID(r.ThreadID)+" "+r.Name, len("would archive  ")))
	}
	if r.Error != nil {
		a.Out.Paint(console.Dim, "  %s: %s\n", r.Error.Code, console.Line(r.Error.Message))
	}
	a.showDescendants(r.Descendants)
}

func (a *app) showDescendants(ids []string) {
	for _, id := range ids {
		a.Out.Paint(console.Dim, "  with its descendant %s\n", console.Line(a.threadID(id)))
	}
}
