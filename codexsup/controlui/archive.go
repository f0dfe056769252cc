package controlui

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/codexsup/go-sdk/codexsup"
)

const (
	maxSelection = 1000
	// archiveStep is how many threads one post archives. The page posts again
	// for more, so closing it or pressing Stop ends the work.
	archiveStep = 4
)

// pick is a selected thread, and what has become of it. It travels as a form's value.
type pick struct {
	codexsup.Ref
	Title, Refusal string
	Descendants    int
	Archived       bool
}

func (p pick) Value() string {
	fields := url.Values{"host": {p.HostID}, "id": {p.ThreadID}, "title": {p.Title}}
	if p.Descendants > 0 {
		fields.Set("descendants", strconv.Itoa(p.Descendants))
	}
	if p.Refusal != "" {
		fields.Set("refusal", p.Refusal)
	}
	if p.Archived {
		fields.Set("archived", "1")
	}
	return fields.Encode()
}

func (p pick) Waits() bool { return !p.Archived && p.Refusal == "" }

// selection is the threads of one archive.
type selection struct {
	Picks []pick
	Begun bool
	// Leave is set on a thread's own page, which an archive ends.
	Leave string
	// Beyond counts the threads that were asked for too, and that one archive has no room for.
	Beyond int
}

func (c call) selection() (selection, error) {
	s := selection{Leave: c.field("leave")}
	s.Beyond, _ = strconv.Atoi(c.field("beyond")) // it is only shown
	for _, value := range c.Form["pick"] {
		fields, _ := url.ParseQuery(value) // without an id the Service refuses it
		descendants, _ := strconv.Atoi(fields.Get("descendants"))
		s.Picks = append(s.Picks, pick{refIn(fields), fields.Get("title"), fields.Get("refusal"), descendants, fields.Has("archived")})
	}
	if len(s.Picks) == 0 || len(s.Picks) > maxSelection {
		return s, codexsup.ErrInvalidArgument.Errorf("select from 1 to %d threads", maxSelection)
	}
	return s, nil
}

func (s selection) only(keep func(pick) bool) []pick {
	return slices.DeleteFunc(slices.Clone(s.Picks), func(p pick) bool { return !keep(p) })
}

func (s selection) Waiting() []pick    { return s.only(pick.Waits) }
func (s selection) Archived() []pick   { return s.only(func(p pick) bool { return p.Archived }) }
func (s selection) Refused() []pick    { return s.only(func(p pick) bool { return p.Refusal != "" }) }
func (s selection) Unarchived() []pick { return s.only(func(p pick) bool { return !p.Archived }) }
func (s selection) Passed() []pick     { return s.only(func(p pick) bool { return p.Refusal == "" }) }

// archiveNext archives up to limit of the picks that wait.
func (c call) archiveNext(s selection, limit int, opts codexsup.ArchiveOptions) {
	var running errgroup.Group
	running.SetLimit(archiveStep)
	for i := range s.Picks {
		if p := &s.Picks[i]; p.Waits() && limit > 0 {
			limit--
			running.Go(func() error {
				archived, err := c.Service.Archive(c.ctx, p.Ref, opts)
				p.Refusal, p.Descendants, p.Archived = c.explain(err), len(archived.Descendants), err == nil && !opts.DryRun
				return nil
			})
		}
	}
	_ = running.Wait() // each failure is in its pick
}

func (c call) previewArchive() (outcome, error) {
	s, err := c.selection()
	if err != nil {
		return outcome{}, err
	}
	return c.preview(s), nil
}

func (c call) preview(s selection) outcome {
	c.archiveNext(s, maxSelection, codexsup.ArchiveOptions{DryRun: true})
	return outcome{Dialog: render("archive", s)}
}

// tidy previews the archive of the local threads that have been unused for some days, oldest first.
func (c call) tidy() (outcome, error) {
	var s selection
	usedBefore := since(c.field("days"))
	for host, err := range codexsup.All(c.ctx, c.Service, codexsup.Query{HostIDs: []string{codexsup.LocalHost}, Cwd: c.trimmed("cwd")}) {
		if err = cmp.Or(err, host.Err()); err != nil {
			return outcome{}, err
		}
		for _, session := range host.Sessions {
			if r := rowOf(host.HostID, session); r.Used().Unix() < usedBefore {
				s.Picks = append(s.Picks, r.pick())
			}
		}
	}
	if len(s.Picks) == 0 {
		return outcome{}, codexsup.ErrNotFound.Errorf("no thread there has been unused for that long")
	}
	slices.Reverse(s.Picks)
	s.Picks, s.Beyond = s.Picks[:min(len(s.Picks), maxSelection)], max(0, len(s.Picks)-maxSelection)
	return c.preview(s), nil
}

// unarchive is the Undo of an archive.
func (c call) unarchive() (outcome, error) {
	s, err := c.selection()
	if err != nil {
		return outcome{}, err
	}
	for i := range s.Picks {
		s.Picks[i].Refusal = c.explain(c.Service.Unarchive(c.ctx, s.Picks[i].Ref))
	}
	if len(s.Refused()) > 0 {
		return outcome{Dialog: render("not-restored", s)}, nil
	}
	return toast("Brought back " + count(len(s.Picks), "thread") + "."), nil
}

func (c call) archive() (outcome, error) {
	s, err := c.selection()
	if err != nil {
		return outcome{}, err
	}
	s.Begun = true
	if !c.Form.Has("stop") {
		c.archiveNext(s, archiveStep, codexsup.ArchiveOptions{ConfirmNoOtherRunner: c.confirmed()})
		if len(s.Waiting()) > 0 {
			return outcome{Dialog: render("archive", s), Again: true}, nil
		}
	}
	if len(s.Refused()) > 0 {
		return outcome{Dialog: render("archived", s)}, nil
	}
	done := outcome{Toast: render("archived-toast", s)}
	if s.Leave != "" {
		done.Go = "./"
	}
	return done, nil
}
