package codexsup_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
)

func (f *fixture) transcriptOf(id string, page codexsup.Page) codexsup.Transcript {
	f.t.Helper()
	transcript, err := f.sup().Transcript(f.ctx, codexsup.Ref{ThreadID: id}, page)
	f.ok(err)
	return transcript
}

func (f *fixture) transcriptError(id string, page codexsup.Page) error {
	_, err := f.sup().Transcript(f.ctx, codexsup.Ref{ThreadID: id}, page)
	return err
}

func promptsIn(transcript codexsup.Transcript) (prompts []string) {
	for _, turn := range transcript.Turns {
		prompts = append(prompts, codexsup.Describe(turn.Items[0]).Text)
	}
	return prompts
}

// copyPaginated puts the rollout of a real thread from another home into this one.
func (f *fixture) copyPaginated() (id string) {
	other := codextest.NewHome(f.t)
	conn := other.Dial(f.t)
	id, err := codextest.NewThread(f.ctx, conn, "hello")
	f.ok(err)
	thread, err := conn.ReadThread(f.ctx, id)
	f.ok(err)
	f.ok(conn.Close())
	path := strings.Replace(thread.Path, other.Dir, f.home.Dir, 1)
	f.ok(os.MkdirAll(filepath.Dir(path), 0o700))
	f.ok(os.WriteFile(path, []byte(f.read(thread.Path)), 0o600))
	return id
}

func TestTranscriptPagesFromTheNewestTurn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var prompts []string
	for i := range 25 {
		prompts = append(prompts, fmt.Sprint("prompt ", i))
	}
	thread := f.source(prompts...)
	slices.Reverse(prompts)
	first := f.transcriptOf(strings.ToUpper(thread.ID), codexsup.Page{})
	sameList(t, "the first page", promptsIn(first), prompts[:20]...)
	last := f.transcriptOf(thread.ID, codexsup.Page{Cursor: first.NextCursor})
	sameList(t, "the last page", promptsIn(last), prompts[20:]...)
	same(t, "its cursor", last.NextCursor, "")

	for _, page := range []codexsup.Page{{Limit: 21}, {Limit: -1}, {Cursor: "junk"}} {
		f.refused(f.transcriptError(thread.ID, page), codexsup.ErrInvalidArgument)
	}
	f.refused(f.transcriptError("01900000-0000-7000-8000-000000000001", codexsup.Page{}), codexsup.ErrNotFound)
}

// readAround pages through a thread whose turns have these sizes.
func (f *fixture) readAround(sizes ...int) (read []string) {
	var turns []codextest.Turn
	for i, size := range sizes {
		turns = append(turns, codextest.Turn{User: fmt.Sprint(i), Reasoning: strings.Repeat("x", size)})
	}
	thread := f.home.Add(codextest.Thread{Turns: turns})
	for page := (codexsup.Page{}); ; {
		transcript, err := f.sup().Transcript(f.ctx, codexsup.Ref{ThreadID: thread.ID}, page)
		if err != nil {
			skipped := f.refused(err, codexsup.ErrTooLarge)
			transcript.NextCursor = skipped.NextCursor
			same(f.t, "whether the error shows the way on", strings.Contains(skipped.Message, skipped.NextCursor), true)
			read = append(read, "too large")
		} else {
			read = append(read, strings.Join(promptsIn(transcript), " "))
		}
		if page.Cursor = transcript.NextCursor; page.Cursor == "" {
			return read
		}
	}
}

func TestTranscriptPagesAreBoundedInBytesAndSkipNothing(t *testing.T) {
	t.Parallel()
	sameList(t, "the pages", newFixture(t).readAround(1, 20<<20, 1, 1), "3 2", "too large", "0")
}

func TestTranscriptGetsPastRepliesOverTheFrameBound(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	base := f.opts.AppServer
	f.opts.AppServer = func(o *appserver.Options) { base(o); o.MaxFrame = 1 << 20 }
	sameList(t, "the pages", f.readAround(1, 2<<20, 600<<10, 600<<10, 1), "4 3", "2", "too large", "0")
}

func TestAThreadThatCodexDoesNotListReadsByID(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, thread := range []codextest.Thread{{Source: "exec"}, {Turns: []codextest.Turn{{Assistant: "I see the attachment."}}}} {
		id := f.home.Add(thread).ID
		same(t, "its row", f.rowFor(id).ThreadID, "")
		same(t, "the number of turns", len(f.transcriptOf(codexsup.ShortID(id), codexsup.Page{}).Turns), 1)
	}
}

func TestACopiedPaginatedRolloutDoesNotPassAsEmpty(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	id := f.copyPaginated()
	same(t, "whether the error says what to do", strings.Contains(f.refused(f.transcriptError(id, codexsup.Page{}), codexsup.ErrIneligible).Message, "codex resume "+id), true)
	_, err := f.dial(f.home.Options()).ResumeThread(f.ctx, nil, appserver.ResumeParams{ThreadID: id})
	f.ok(err)
	f.eventually("the advice has worked", func() bool { return len(f.transcriptOf(id, codexsup.Page{}).Turns) == 1 })
}

func TestAShortIDMustMeanOneThread(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	one := f.home.Add(codextest.Thread{ID: "01900000-0000-7000-8000-aaaa12345678"})
	f.home.Add(codextest.Thread{ID: "01900000-0000-7000-8000-bbbb12345678"})
	archived := f.home.Add(codextest.Thread{Archived: true})
	same(t, "the thread", f.transcriptOf("A12345678", codexsup.Page{}).ThreadID, one.ID)
	for short, want := range map[string]*codexsup.Error{
		"12345678": codexsup.ErrInvalidArgument, "1234567": codexsup.ErrInvalidArgument, "01900000": codexsup.ErrNotFound,
		codexsup.ShortID(archived.ID): codexsup.ErrIneligible, archived.ID: codexsup.ErrIneligible,
	} {
		f.refused(f.transcriptError(short, codexsup.Page{}), want)
	}
}
