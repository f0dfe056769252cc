package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

// The targets of search. Those that may grow with the home are for baseThreads.
const (
	baseThreads                = 5000
	indexScans, freshScans     = 21, 1
	indexMebibytes, indexMB    = 64, 50
	rareMs, commonMs, newMs    = 3, 15, 250
	foundInTen                 = 9
	rareWord, commonWords      = "Dijkstra", "the is"
	hugeWord, corpusGeneration = "zebracorn", 1
)

// searchRun is the benchmark of search, and of the catalog's start.
type searchRun struct {
	options
	scratch, program string
	rows             [][]string
}

func runSearch(ctx context.Context, opts options, scratch string, out io.Writer) error {
	s := &searchRun{options: opts, scratch: scratch, program: filepath.Join(scratch, "codexsup")}
	if s.cache == "" {
		dir, err := os.UserCacheDir()
		if err != nil {
			return err
		}
		s.cache = filepath.Join(dir, "codexsup", "homes")
	}
	if err := build(ctx, s.program); err != nil {
		return err
	}
	fmt.Fprintf(out, "## Search\n\n%s. Times are medians; a scan is one `rg -l -i -F` over the same files.\n", machine())
	part := func(heading string, measure func() error) error {
		s.rows = nil
		err := measure()
		printTable(out, heading, []string{"", "Measured", "Target"}, s.rows)
		return err
	}
	var errs []error
	for _, size := range s.threads {
		listed := max(size, min(2*size, 10_000))
		errs = append(errs,
			part(fmt.Sprint(size, " threads"), func() error { return s.measure(ctx, size) }),
			part(fmt.Sprint("Start to the whole catalog of ", listed, " threads, after the first run"), func() error { return s.measureStart(ctx, listed) }))
	}
	if s.threads[len(s.threads)-1] >= baseThreads {
		errs = append(errs, part("A 1 GB rollout with records of 79 MB", func() error { return s.measureHuge(ctx) }))
	}
	return errors.Join(errs...)
}

func (s *searchRun) note(what, format string, args ...any) {
	s.rows = append(s.rows, []string{what, fmt.Sprintf(format, args...), ""})
}

func (s *searchRun) hold(what string, value, limit float64, unit string) {
	s.rows = append(s.rows, []string{what, number(value) + " " + unit, fmt.Sprintf("%s, %s", number(limit), verdict(value <= limit))})
}

// medianOf times n calls, in milliseconds.
func medianOf(n int, call func() error) (float64, error) {
	times := make([]float64, n)
	for i := range times {
		began := time.Now()
		if err := call(); err != nil {
			return 0, err
		}
		times[i] = milliseconds(time.Since(began))
	}
	return median(times), nil
}

// corpusNotes is written last, and so marks a whole home.
type corpusNotes struct {
	Said      []remembered
	SaidBytes int
}

// corpusHome makes the named home once.
func (s *searchRun) corpusHome(ctx context.Context, name string, write func(*corpus, string) error) (at site, notes corpusNotes, err error) {
	dir := filepath.Join(s.cache, fmt.Sprintf("corpus%d-%d-%s", corpusGeneration, s.seed, name))
	data, errNotes := os.ReadFile(filepath.Join(dir, "notes.json"))
	if errNotes != nil {
		notice("Making a home in " + dir + " (once).")
		if err := os.RemoveAll(dir); err != nil {
			return at, notes, err
		}
	}
	at = site{program: s.program, stateDir: filepath.Join(s.scratch, name)}
	if at.home, err = codextest.CreateHome(ctx, dir, notice); err != nil {
		return at, notes, err
	}
	if errNotes == nil {
		return at, notes, jsonx.Unmarshal(data, &notes)
	}
	c, err := newCorpus(ctx, s.seed)
	if err == nil {
		err = write(c, at.home.Dir)
	}
	if err != nil {
		return at, notes, err
	}
	notes = corpusNotes{c.said, c.saidBytes}
	data, err = jsonx.Marshal(notes)
	return at, notes, errors.Join(err, os.WriteFile(filepath.Join(dir, "notes.json"), data, 0o600))
}

func (s *searchRun) scan(ctx context.Context, at site) (float64, error) {
	return medianOf(1+s.repeat, func() error {
		err := exec.CommandContext(ctx, "rg", "-l", "-i", "-F", rareWord, filepath.Join(at.home.Dir, "sessions")).Run()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
			return nil // It found nothing.
		}
		return err
	})
}

// firstIndex times the search that builds the index.
func (s *searchRun) firstIndex(ctx context.Context, at site, word string) (took float64, err error) {
	var peak, cpu float64
	took, err = medianOf(min(s.repeat, 3), func() error {
		if err := os.RemoveAll(filepath.Join(at.stateDir, "search")); err != nil {
			return err
		}
		var out strings.Builder
		cmd := at.command(ctx, "search", word, "--json")
		cmd.Stdout = &out
		mebibytes, err := runForPeak(cmd, 10*time.Millisecond)
		if err != nil {
			return err
		}
		peak = max(peak, mebibytes)
		cpu = milliseconds(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime())
		return expect(nil, strings.Contains(out.String(), "snippet"), "%s was not found", word)
	})
	s.note("First index", "%s ms, with %s ms of CPU", number(took), number(cpu))
	s.hold("Its peak memory", peak, indexMebibytes, "MiB")
	return took, err
}

func megabytesIn(dir string) (size float64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				size += float64(info.Size()) / 1e6
			}
		}
		return nil
	})
	return size
}

func (s *searchRun) measure(ctx context.Context, size int) error {
	at, notes, err := s.corpusHome(ctx, fmt.Sprint(size), func(c *corpus, home string) error { return c.writeThreads(home, size) })
	if err != nil {
		return err
	}
	defer at.home.Close()
	s.note("The home", "%s MB, with %s MB of messages", number(megabytesIn(filepath.Join(at.home.Dir, "sessions"))), number(float64(notes.SaidBytes)/1e6))
	scan, err := s.scan(ctx, at)
	if err != nil {
		return err
	}
	s.note("One scan", "%s ms", number(scan))
	indexing, err := s.firstIndex(ctx, at, "function")
	if err != nil {
		return err
	}
	s.hold("Its time", indexing/scan, indexScans, "scans")
	s.hold("Its size on disk", megabytesIn(filepath.Join(at.stateDir, "search")), indexMB*float64(size)/baseThreads, "MB")
	for _, args := range [][]string{{"search", rareWord}, append([]string{"search"}, strings.Fields(commonWords)...), {"usage"}} {
		took, err := medianOf(2*s.repeat, func() error { _, err := at.run(ctx, nil, args...); return err })
		if err != nil {
			return err
		}
		what := "`" + strings.Join(args, " ") + "` from the shell"
		if s.note(what, "%s ms", number(took)); args[0] == "search" {
			s.hold(what, took/scan, freshScans, "scans")
		}
	}
	return s.measureServed(ctx, at, size, notes.Said)
}

func (s *searchRun) measureServed(ctx context.Context, at site, size int, said []remembered) (err error) {
	var w way
	defer func() { err = errors.Join(err, w.close()) }()
	server, err := w.serve(ctx, at)
	if err != nil {
		return err
	}
	client, err := w.dial(ctx, server)
	if err != nil {
		return err
	}
	// Codex must have finished its own work on the home.
	for _, err := range codexsup.All(ctx, client, codexsup.Query{Search: "no title has this"}) {
		if err != nil {
			return err
		}
	}
	find := func(text string, limit int) ([]codexsup.Hit, error) {
		return hitsOf(ctx, client, codexsup.SearchQuery{Text: text, Limit: limit})
	}
	for _, c := range []struct {
		text  string
		limit float64
	}{{rareWord, rareMs}, {commonWords, commonMs}, {"error returns", commonMs}} {
		var hits []codexsup.Hit
		took, err := medianOf(10*s.repeat, func() (err error) { hits, err = find(c.text, 0); return err })
		if err != nil {
			return err
		}
		s.hold(fmt.Sprintf("“%s” through the Gateway, %d hits", c.text, len(hits)), took, c.limit, "ms")
	}

	now := time.Now().UTC()
	live, err := createRollout(at.home.Dir, "ffffffff-0000-7000-8000-000000000000", now, "/work", "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, live.close(), os.Remove(live.file.Name())) }()
	took, err := medianOf(s.repeat, func() error {
		word := fmt.Sprint("fresh", live.ordinal)
		live.prompt("turn"+word, word)
		return errors.Join(live.Flush(), until(ctx, time.Millisecond, func(context.Context) error {
			hits, err := find(word, 0)
			return expect(err, len(hits) > 0, "a new message is not found")
		}))
	})
	// In a larger corpus the Go tree's text comes round again, so no one thread is the right one.
	if s.hold("From a new message to its hit", took, newMs, "ms"); err != nil || size > baseThreads {
		return err
	}
	return s.measureRanking(said, find)
}

// measureRanking types three words of a message, each of four letters or more,
// in small letters and in any order, and looks for its thread in the first three hits.
func (s *searchRun) measureRanking(said []remembered, find func(string, int) ([]codexsup.Hit, error)) error {
	random := rand.New(rand.NewPCG(s.seed, 1))
	for _, near := range []bool{true, false} {
		asked, found := 0, 0
		for _, message := range said {
			var words []string
			for _, word := range strings.FieldsFunc(strings.ToLower(message.Text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
				if len(word) >= 4 && !slices.Contains(words, word) {
					words = append(words, word)
				}
			}
			if len(words) < 3 {
				continue
			}
			if first := random.IntN(len(words) - 2); near {
				words = words[first : first+3]
			}
			random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
			hits, err := find(strings.Join(words[:3], " "), 3)
			if err != nil {
				return err
			}
			if asked++; slices.ContainsFunc(hits, func(hit codexsup.Hit) bool { return hit.ThreadID == message.Thread }) {
				found++
			}
		}
		what := map[bool]string{true: "Three neighbouring words", false: "Three words from anywhere in a message"}[near]
		s.rows = append(s.rows, []string{what + " put its thread in the top three", fmt.Sprintf("%d of %d", found, asked), "9 in 10, " + verdict(10*found >= foundInTen*asked)})
	}
	return nil
}

func (s *searchRun) measureHuge(ctx context.Context) error {
	at, _, err := s.corpusHome(ctx, "huge", func(c *corpus, home string) error { return c.writeHuge(home, hugeWord) })
	if err != nil {
		return err
	}
	defer at.home.Close()
	_, err = s.firstIndex(ctx, at, hugeWord)
	return err
}
