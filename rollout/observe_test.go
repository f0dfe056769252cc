package rollout_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/codexsup/go-sdk/rollout"
)

var head = meta(threadID, "p0")

// filler is that many bytes of records, each small enough to spend the scan budget.
func filler(size int) string {
	const each = 30_000
	return strings.Repeat(output(each), size/each-1) + output(each+size%each)
}

func expect(t *testing.T, file rollout.File, want string, wantErr error) {
	t.Helper()
	got, err := rollout.Observe(t.Context(), file)
	if !errors.Is(err, wantErr) || strings.TrimSpace(got.Model+" "+got.Provider) != want {
		t.Errorf("Observe = %v, %v; want %q, %v", got, err, want, wantErr)
	}
	if err != nil && strings.Contains(err.Error(), "rollout-2026") {
		t.Errorf("the error names a path: %v", err)
	}
}

func TestObserve(t *testing.T) {
	latest := settings("m", "p")
	longest := strings.Repeat("n", 256)
	for name, test := range map[string]struct {
		text string
		want string
		err  error
	}{
		"metadata and a turn":       {text: head + turn("m"), want: "m p0"},
		"a turn after settings":     {text: head + latest + turn("m2"), want: "m2 p"},
		"own metadata again":        {text: head + latest + meta(threadID, "p2"), want: "m p2"},
		"a parent's metadata":       {text: head + meta(parentID, "p2") + turn("m"), want: "m p0"},
		"a rollback":                {text: head + turn("m0") + latest + record("event_msg", `{"type":"thread_rolled_back","num_turns":1}`), want: "m p"},
		"an unknown kind":           {text: head + latest + record("novelty", `[1]`), want: "m p"},
		"CRLF and blank lines":      {text: strings.ReplaceAll("\n"+head+"\n"+turn("m")+" \n", "\n", "\r\n"), want: "m p0"},
		"no final newline":          {text: head + strings.TrimSpace(latest), want: "m p"},
		"a torn last line":          {text: head + turn("m0") + latest[:len(latest)-3], want: "m0 p0"},
		"a huge torn last line":     {text: head + latest + output(3 * mib)[:2*mib], want: "m p"},
		"damage before the answer":  {text: head + "{\n" + latest, want: "m p"},
		"huge output":               {text: head + latest + output(9*mib) + strings.Repeat(output(mib/2), 17), want: "m p"},
		"the largest record":        {text: head + padded(mib+1, "turn_context", `"model":"m"`), want: "m p0"},
		"the longest name":          {text: head + turn(longest), want: longest + " p0"},
		"the whole budget":          {text: head + latest + filler(8*mib-len(latest)), want: "m p"},
		"past the budget":           {text: head + latest + filler(8*mib-len(latest)+1), err: rollout.ErrScanBudget},
		"a provider out of reach":   {text: head + filler(8*mib) + turn("m"), err: rollout.ErrScanBudget},
		"too large a record":        {text: head + latest + padded(mib+2, "turn_context", `"model":"m"`), err: rollout.ErrRecordTooLarge},
		"too large a head":          {text: padded(2*mib, "session_meta", `"id":"`+threadID+`"`) + latest, err: rollout.ErrRecordTooLarge},
		"a huge line of no kind":    {text: head + latest + strings.Repeat("x", 2*mib) + "\n", err: rollout.ErrRecordTooLarge},
		"settings in a huge tear":   {text: head + latest + output(3 * mib)[:2*mib] + turn("m2"), err: rollout.ErrRecordTooLarge},
		"settings in a small tear":  {text: head + latest + output(500)[:300] + turn("m2"), err: rollout.ErrMalformed},
		"too long a model":          {text: head + turn(longest+"n"), err: rollout.ErrScalarTooLarge},
		"too long a provider":       {text: head + settings("m", longest+"n"), err: rollout.ErrScalarTooLarge},
		"damage after the answer":   {text: head + latest + "{\n", err: rollout.ErrMalformed},
		"a model of the wrong type": {text: head + latest + record("turn_context", `{"model":1}`), err: rollout.ErrMalformed},
		"half a settings event":     {text: head + latest + settings("m2", ""), err: rollout.ErrMalformed},
		"another thread":            {text: meta(parentID, "p") + head + latest, err: rollout.ErrWrongThread},
		"no metadata":               {text: latest, err: rollout.ErrWrongThread},
		"an empty file":             {err: rollout.ErrWrongThread},
		"no turn":                   {text: head, err: rollout.ErrNoSelection},
	} {
		t.Run(name, func(t *testing.T) {
			file := write(t, test.text)
			expect(t, file, test.want, test.err)
			compress(file.Path)
			expect(t, file, test.want, test.err)
		})
	}
}

func TestObserveFollowsInheritedHistory(t *testing.T) {
	const revision = "019a0000-0000-7000-8000-000000000003"
	inherited := meta(parentID, "p1") + turn("kept")
	fork := func(id string, end int) rollout.File { return write(t, meta(threadID, "p0", basedOn(id, end))) }

	file := fork(parentID, len(inherited))
	expect(t, file, "", rollout.ErrNotFound)
	base := writeIn(file.Home, "archived_sessions", parentID, inherited+turn("after the cut"))
	expect(t, file, "kept p0", nil)
	compress(base)
	expect(t, file, "kept p0", nil)
	writeIn(file.Home, "archived_sessions", parentID, meta(revision, "p1")+turn("kept"))
	expect(t, file, "", rollout.ErrWrongThread)
	writeIn(file.Home, "archived_sessions", parentID, meta(parentID, "p1"))
	expect(t, file, "", rollout.ErrMalformed)

	file = fork(revision, len(inherited))
	writeIn(file.Home, "sessions/2025/01/01", parentID+"_"+revision, inherited)
	expect(t, file, "kept p0", nil)

	expect(t, fork(threadID, 1), "", rollout.ErrScanBudget)

	inherited += filler(5 * mib)
	file = write(t, meta(threadID, "p0", basedOn(parentID, len(inherited))), filler(5*mib))
	writeIn(file.Home, "sessions", parentID, inherited)
	expect(t, file, "", rollout.ErrScanBudget)
}

func TestCompressedBounds(t *testing.T) {
	file := write(t, head, output(32*mib-len(head)-len(settings("m", "p"))), settings("m", "p"))
	compress(file.Path)
	expect(t, file, "m p", nil)

	writeIn(file.Home, "sessions/2026/03/02", threadID, head+turn("plain"))
	expect(t, file, "plain p0", nil)

	file = write(t, head, output(32*mib), settings("m", "p"))
	compress(file.Path)
	expect(t, file, "", rollout.ErrExpandedSize)

	file = write(t, head, output(mib), turn("m"))
	compress(file.Path, zstd.WithWindowSize(64*mib))
	expect(t, file, "", rollout.ErrExpandedSize)

	noise := make([]byte, 8*mib+1)
	must(rand.NewChaCha8([32]byte{}).Read(noise))
	check(os.WriteFile(file.Path+".zst", noise, 0o600))
	expect(t, file, "", rollout.ErrCompressedSize)
	check(os.Truncate(file.Path+".zst", mib))
	expect(t, file, "", rollout.ErrMalformed)
}

func TestOnlyARealFileWithinTheHomeIsRead(t *testing.T) {
	moveAndLink := func(path string) {
		check(os.Rename(path, path+".moved"))
		check(os.Symlink(filepath.Base(path)+".moved", path))
	}
	linkTo := func(target string) string {
		link := filepath.Join(t.TempDir(), "link")
		check(os.Symlink(target, link))
		return link
	}
	elsewhere := func(f *rollout.File) string {
		disk := t.TempDir()
		check(os.Rename(filepath.Join(f.Home, "sessions"), filepath.Join(disk, "sessions")))
		check(os.Symlink(filepath.Join(disk, "sessions"), filepath.Join(f.Home, "sessions")))
		return disk
	}
	for name, test := range map[string]struct {
		change func(*rollout.File)
		err    error
	}{
		"a linked home":         {func(f *rollout.File) { f.Home = linkTo(f.Home) }, nil},
		"a path through a link": {func(f *rollout.File) { f.Path = strings.Replace(f.Path, f.Home, linkTo(f.Home), 1) }, nil},
		"a linked file":         {func(f *rollout.File) { moveAndLink(f.Path) }, rollout.ErrSymlink},
		"a linked folder":       {func(f *rollout.File) { moveAndLink(filepath.Join(f.Home, "sessions", "2026")) }, rollout.ErrSymlink},
		"sessions elsewhere":    {func(f *rollout.File) { elsewhere(f) }, nil},
		"a path to there":       {func(f *rollout.File) { f.Path = strings.Replace(f.Path, f.Home, elsewhere(f), 1) }, nil},
		"a link in there":       {func(f *rollout.File) { elsewhere(f); moveAndLink(f.Path) }, rollout.ErrSymlink},
		"a linked sibling":      {func(f *rollout.File) { compress(f.Path); moveAndLink(f.Path + ".zst") }, rollout.ErrSymlink},
		"a hard link":           {func(f *rollout.File) { check(os.Link(f.Path, f.Path+".twin")) }, rollout.ErrHardLink},
		"another home":          {func(f *rollout.File) { f.Home = t.TempDir() }, rollout.ErrOutsideHome},
		"a path that climbs":    {func(f *rollout.File) { f.Path = f.Home + "/sessions/../../x.jsonl" }, rollout.ErrOutsideHome},
		"a folder":              {func(f *rollout.File) { f.Path = filepath.Dir(f.Path) }, rollout.ErrNotRegular},
		"a deleted file":        {func(f *rollout.File) { check(os.Remove(f.Path)) }, rollout.ErrNotFound},
		"no path":               {func(f *rollout.File) { f.Path = "" }, rollout.ErrNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			file := write(t, head, prompt, turn("m"))
			test.change(&file)
			_, errObserve := rollout.Observe(t.Context(), file)
			_, errMeta := rollout.ReadMeta(t.Context(), file)
			_, errInspect := rollout.Inspect(t.Context(), file)
			for _, err := range []error{errObserve, errMeta, errInspect} {
				if !errors.Is(err, test.err) || strings.Contains(fmt.Sprint(err), file.Home) {
					t.Errorf("got %v, want %v", err, test.err)
				}
			}
		})
	}
}

func TestObserveEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := rollout.Observe(ctx, write(t, head, turn("m"))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
