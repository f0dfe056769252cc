package controlui

import (
	"net/url"

	"golang.org/x/sync/errgroup"

	"github.com/codexsup/go-sdk/codexsup"
)

const (
	maxSelection    = 1000
	archiveParallel = 4
)

// Pick is the row as a form's value. The title goes along only to be shown again.
func (r row) Pick() string {
	return url.Values{"host": {r.HostID}, "id": {r.ThreadID}, "title": {r.Title()}}.Encode()
}

// verdict is what an archive, or its dry run, did to one picked thread.
type verdict struct {
	Pick, Title, Refusal string
	Descendants          int
}

type verdicts struct {
	Passed, Refused []verdict
	// Leave is set on a thread's own page, which an archive ends.
	Leave string
}

func (h *Handler) archiveEach(c call, opts codexsup.ArchiveOptions) (verdicts, error) {
	picks := c.PostForm["pick"]
	if len(picks) == 0 || len(picks) > maxSelection {
		return verdicts{}, codexsup.ErrInvalidArgument.Errorf("select from 1 to %d threads", maxSelection)
	}
	each := make([]verdict, len(picks))
	var running errgroup.Group
	running.SetLimit(archiveParallel)
	for i, pick := range picks {
		running.Go(func() error {
			fields, _ := url.ParseQuery(pick) // without an id the Service refuses it
			archived, err := h.opts.Service.Archive(c.ctx, refIn(fields), opts)
			each[i] = verdict{pick, fields.Get("title"), h.explain(err), len(archived.Descendants)}
			return nil
		})
	}
	err := running.Wait()
	all := verdicts{Leave: c.field("leave")}
	for _, v := range each {
		if v.Refusal == "" {
			all.Passed = append(all.Passed, v)
		} else {
			all.Refused = append(all.Refused, v)
		}
	}
	return all, err
}

func (h *Handler) previewArchive(c call) (outcome, error) {
	all, err := h.archiveEach(c, codexsup.ArchiveOptions{DryRun: true})
	return outcome{Dialog: render("preview", all)}, err
}

func (h *Handler) archive(c call) (outcome, error) {
	all, err := h.archiveEach(c, codexsup.ArchiveOptions{ConfirmNoOtherRunner: c.confirmed()})
	if len(all.Refused) > 0 {
		return outcome{Dialog: render("archived", all)}, nil
	}
	done := outcome{Toast: "Archived " + count(len(all.Passed), "thread") + "."}
	if all.Leave != "" {
		done.Go = "./"
	}
	return done, err
}
