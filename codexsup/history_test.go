package codexsup_test

import (
	"iter"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestPagesOfHistoryAddUpToAllOfItFromEitherEnd(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.branch(f.source("a", "b", "c", "d", "e", "f", "g").ID).Key
	all := f.history(key).Messages
	for _, limit := range []int{1, 3, 14, 15} {
		var forwards, backwards []codexsup.Message
		for q, more := (codexsup.HistoryQuery{Oldest: true, Limit: limit}), true; more; q.After = forwards[len(forwards)-1].ID {
			page := expect.Must(f.sup().HistoryPage(f.ctx, key, q))(t)
			forwards, more = append(forwards, page.Messages...), page.More
		}
		for q, more := (codexsup.HistoryQuery{Limit: limit}), true; more; q.Before = backwards[0].ID {
			page := expect.Must(f.sup().HistoryPage(f.ctx, key, q))(t)
			backwards, more = append(page.Messages, backwards...), page.More
		}
		sameList(t, "the messages read forwards", forwards, all...)
		sameList(t, "the messages read backwards", backwards, all...)
	}
	for _, q := range []codexsup.HistoryQuery{{Limit: -1}, {Limit: codexsup.MaxPageMessages + 1}, {Before: "x"}} {
		f.refused(expect.ErrOf(f.sup().HistoryPage(f.ctx, key, q)), codexsup.ErrInvalidArgument)
	}
}

func TestAHugeReplyIsShownShortened(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	f.home.Model.Enqueue(codextest.Say(strings.Repeat("é", codexsup.MaxShownText)))
	same(t, "the size of the reply", len(f.say(key, "talk")), 2*codexsup.MaxShownText)
	messages := f.history(key).Messages
	last := messages[len(messages)-1]
	same(t, "it is shortened between characters", last.Shortened && len(last.Text) <= codexsup.MaxShownText && utf8.ValidString(last.Text), true)
}

func TestAWatcherHearsOfAnotherProcessesChats(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	next, stop := iter.Pull2(f.open().WatchChats(f.ctx))
	defer stop()
	hears := func(key string) {
		t.Helper()
		change, err, _ := next()
		f.ok(err)
		same(t, "the change", change.Key, key)
	}
	hears("")
	key := f.ordinary("plain")
	hears(key)
	f.ok(f.sup().Delete(f.ctx, key))
	hears(key)
}

func TestDiffShowsTheWorkTreeWithItsNewFiles(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key := f.chat()
	f.refused(expect.ErrOf(f.try(key, codexsup.Input{Text: "/diff"})), codexsup.ErrIneligible)
	script := exec.CommandContext(f.ctx, "sh", "-ec", "git init -q; echo old > kept; git add kept; echo new > kept; echo fresh > ./-added; git config diff.external 'touch ran #'; "+
		"echo '* filter=a=b' > .git/info/attributes; git config filter.a=b.clean 'touch ran; cat'; git config filter.a=b.required true")
	script.Dir = f.home.Work
	f.ok(script.Run())
	expect.Contains(t, f.say(key, "/diff"), "-old", "+new", "+fresh")
	same(t, "the repository's program ran", exists(filepath.Join(f.home.Work, "ran")), false)
}

func TestReadingAChatWakesNoWatcher(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	read, marker := f.chat(), f.chat()
	next, stop := iter.Pull2(f.sup().WatchChats(f.ctx))
	defer stop()
	// changed gives the keys that are told up to a new title of the marker.
	changed := func(title string) (keys []string) {
		expect.Must(f.sup().Patch(f.ctx, marker, codexsup.ChatPatch{Title: &title}))(t)
		for !slices.Contains(keys, marker) {
			change, err, _ := next()
			f.ok(err)
			keys = append(keys, change.Key)
		}
		return keys
	}
	_, err, _ := next()
	f.ok(err)
	expect.Must(f.sup().History(f.ctx, read, ""))(t)
	expect.Must(f.sup().Patch(f.ctx, read, codexsup.ChatPatch{Title: new("known")}))(t)
	changed("first")
	changed("second")
	expect.Must(f.sup().History(f.ctx, read, ""))(t)
	sameList(t, "what a read wakes", changed("third"), marker)
}
