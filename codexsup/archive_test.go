package codexsup_test

import (
	"os"
	"slices"
	"testing"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestActivityUnknownRowsBranchFreelyAndArchiveOnlyWithConfirmation(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	branched, shelved := f.source("one"), f.source("two")
	f.branch(branched.ID)
	_, err := f.sup().Archive(f.ctx, codexsup.Ref{ThreadID: shelved.ID}, codexsup.ArchiveOptions{})
	f.refused(err, codexsup.ErrConfirmationRequired)
	_, err = f.sup().Archive(f.ctx, codexsup.Ref{ThreadID: shelved.ID}, codexsup.ArchiveOptions{DryRun: true})
	f.ok(err)
	same(t, "the rollout is in place", exists(shelved.Path), true)
	f.ok(f.archive(shelved.ID))
	same(t, "the rollout is in place", exists(shelved.Path), false)
}

func TestSourceOfAPendingBranchCannotBeArchivedUntilItsFirstTurn(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	used, dropped := f.source("used"), f.source("dropped")
	key := f.branch(used.ID).Key
	f.refused(f.archive(used.ID), codexsup.ErrBranchPending)

	during := make(chan error, 1)
	f.proxy.Add(codextest.Rule{Method: "thread/inject_items", Before: func(codextest.Call) { during <- f.archive(used.ID) }})
	f.say(key, "first")
	f.refused(<-during, codexsup.ErrBranchPending)
	f.ok(f.archive(used.ID))
	f.restart()
	f.say(key, "the Chat outlives its source")

	key = f.branch(dropped.ID).Key
	f.ok(f.sup().Abandon(f.ctx, key))
	f.ok(f.archive(dropped.ID))
	f.refused(f.sup().Abandon(f.ctx, key), codexsup.ErrNotFound)
}

func TestBindingOwnerOfTheTargetOrADescendantBlocksArchive(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	f.opts.Settings.AppServer.HomeScope = codexsup.UserHome
	parent := f.source("parent")
	var children []string
	for range 177 {
		children = append(children, f.home.Add(codextest.Thread{Parent: parent.ID}).ID)
	}
	f.refused(f.archive(f.history(f.chat("first")).ThreadID), codexsup.ErrThreadActive)

	chat, err := f.sup().NewChat(f.ctx, codexsup.ChatOptions{})
	f.ok(err)
	for _, child := range []string{children[0], children[176]} {
		_, err = f.sup().Bind(f.ctx, chat.Key, codexsup.Ref{ThreadID: child})
		f.ok(err)
		f.refused(f.archive(parent.ID), codexsup.ErrDescendantActive)
	}
	f.ok(f.sup().Delete(f.ctx, chat.Key))

	for _, rule := range []codextest.Rule{
		{Fault: codextest.Refuse, Message: "no", Nth: 2},
		{Rewrite: func(jsonx.Raw) jsonx.Raw { return jsonx.Raw(`{"data":[],"nextCursor":"again"}`) }, Times: codextest.Always},
	} {
		rule.Method = "thread/list"
		f.proxy.Add(rule)
		f.refused(f.archive(parent.ID), codexsup.ErrUnavailable)
		f.proxy.Clear()
	}
	same(t, "the number of native archives", len(f.proxy.Calls("thread/archive")), 0)

	archived, err := f.sup().Archive(f.ctx, codexsup.Ref{ThreadID: parent.ID}, codexsup.ArchiveOptions{ConfirmNoOtherRunner: true})
	f.ok(err)
	sameList(t, "the descendants", slices.Sorted(slices.Values(archived.Descendants)), slices.Sorted(slices.Values(children))...)
}

func TestConfirmedArchiveRemovesTheRowAfterNativeSuccess(t *testing.T) {
	t.Parallel()
	for _, resident := range []bool{false, true} {
		f := newFixture(t).proxied()
		f.opts.Resident = resident
		kept, shelved := f.source("kept"), f.source("shelved")
		f.proxy.Add(codextest.Rule{Method: "thread/archive", Fault: codextest.Refuse, Message: "no"})
		f.refused(f.archive(shelved.ID), codexsup.ErrUnavailable)
		sameList(t, "the rows", f.catalog(), shelved.ID, kept.ID)
		f.ok(f.archive(shelved.ID))
		sameList(t, "the rows", f.catalog(), kept.ID)
		f.refused(f.archive(shelved.ID), codexsup.ErrNotFound)
	}
}

func TestArchiveNamesTheProcessThatHoldsAThread(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	held, parent := f.source("held"), f.source("parent")
	child := f.home.Add(codextest.Thread{Parent: parent.ID})
	other := f.home.Dial(t)
	for _, id := range []string{held.ID, child.ID} {
		_, err := other.ResumeThread(f.ctx, nil, appserver.ResumeParams{ThreadID: id})
		f.ok(err)
	}
	for id, want := range map[string]*codexsup.Error{held.ID: codexsup.ErrHeldElsewhere, parent.ID: codexsup.ErrDescendantActive} {
		if e := f.refused(f.archive(id), want); e.HeldBy == nil || e.HeldBy.PID != other.Info().PID {
			t.Fatalf("%v names the holder %+v, want process %d", e, e.HeldBy, other.Info().PID)
		}
	}
	f.say(f.branch(held.ID).Key, "a held thread can still be continued")
}

func TestArchiveOfAMissingRolloutIsNeverASuccess(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	gone := f.source("gone")
	f.ok(f.home.Dial(t).Close())
	f.ok(os.Remove(gone.Path))
	f.refused(f.archive(gone.ID), codexsup.ErrNotFound)
}

func TestArchiveWithALostReplyIsUncertainAndNotRepeated(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	source := f.source("one")
	f.proxy.Add(codextest.Rule{Method: "thread/archive", Fault: codextest.CutBeforeReply})
	f.refused(f.archive(source.ID), codexsup.ErrUncertain)
	f.refused(f.archive(source.ID), codexsup.ErrNotFound)
	same(t, "the number of native archives", len(f.proxy.Calls("thread/archive")), 1)
}

func TestNoBranchStartsFromAThreadThatWasArchivedMeanwhile(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	source := f.source("one")
	during := make(chan error, 1)
	f.proxy.Add(codextest.Rule{Method: "thread/turns/list", BeforeReply: func(codextest.Call) { during <- f.archive(source.ID) }})
	_, err := f.sup().Continue(f.ctx, codexsup.Ref{ThreadID: source.ID})
	f.ok(<-during)
	f.refused(err, codexsup.ErrIneligible)
}
