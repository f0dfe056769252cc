package codexsup_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/jsonx"
)

var longAgo = time.Date(2026, time.January, 5, 12, 0, 0, 0, time.UTC)

// bothWays runs a test on a one-shot Supervisor and on a resident one.
func bothWays(t *testing.T, test func(t *testing.T, f *fixture)) {
	t.Parallel()
	for name, resident := range map[string]bool{"one-shot": false, "resident": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.opts.Resident = resident
			test(t, f)
		})
	}
}

func (f *fixture) hostsOf(sup *codexsup.Supervisor, q codexsup.Query) (hosts []codexsup.Host) {
	f.t.Helper()
	for host, err := range sup.List(f.ctx, q) {
		f.ok(err)
		hosts = append(hosts, host)
	}
	slices.SortFunc(hosts, codexsup.CompareHosts)
	return hosts
}

// localPage is one page of the user's home.
func (f *fixture) localPage(sup *codexsup.Supervisor, q codexsup.Query, cursor string) codexsup.Host {
	f.t.Helper()
	q.HostIDs, q.Cursors = []string{codexsup.LocalHost}, map[string]string{codexsup.LocalHost: cursor}
	host := f.hostsOf(sup, q)[0]
	f.ok(host.Err())
	return host
}

// everyRow pages the user's home to its end.
func (f *fixture) everyRow(q codexsup.Query) (rows []codexsup.Session) {
	f.t.Helper()
	q.HostIDs = []string{codexsup.LocalHost}
	for host, err := range codexsup.All(f.ctx, f.sup(), q) {
		f.ok(cmp.Or(err, host.Err()))
		rows = append(rows, host.Sessions...)
	}
	return rows
}

// rowFor is the thread's row, or the zero Session.
func (f *fixture) rowFor(id string) codexsup.Session {
	f.t.Helper()
	for _, row := range f.everyRow(codexsup.Query{}) {
		if row.ThreadID == id {
			return row
		}
	}
	return codexsup.Session{}
}

// shows checks a change made elsewhere, which an index learns of a moment later.
func (f *fixture) shows(what string, done func() bool) {
	f.t.Helper()
	if f.opts.Resident {
		f.eventually(what, done)
	} else if !done() {
		f.t.Fatalf("the list does not show that %s", what)
	}
}

func rowIDs(rows []codexsup.Session) (ids []string) {
	for _, row := range rows {
		ids = append(ids, row.ThreadID)
	}
	return ids
}

func sortedIDs(threads ...codextest.Thread) (ids []string) {
	for _, thread := range threads {
		ids = append(ids, thread.ID)
	}
	return slices.Sorted(slices.Values(ids))
}

func (f *fixture) listsOnce(rows []codexsup.Session, threads ...codextest.Thread) {
	f.t.Helper()
	sameList(f.t, "the listed threads", slices.Sorted(slices.Values(rowIDs(rows))), sortedIDs(threads...)...)
}

// addTied adds n threads, of which each run of the given length shares a second.
func (f *fixture) addTied(n, run int) []codextest.Thread {
	threads := make([]codextest.Thread, n)
	for i := range threads {
		threads[i] = codextest.Thread{Name: fmt.Sprint("thread ", i), Time: longAgo.Add(time.Duration(i/run) * time.Hour)}
	}
	f.ok(f.home.Store(threads))
	return threads
}

func TestEnablingSupervisionListsNonArchivedLocalSessions(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		f.opts.Settings.Supervision = codexsup.On
		var want []string
		for _, thread := range []codextest.Thread{{Source: "cli"}, {Source: "vscode", Provider: codextest.OtherProvider}, {Source: "atlas"}, {Source: "chatgpt"}} {
			want = slices.Insert(want, 0, f.home.Add(thread).ID)
		}
		f.home.Add(codextest.Thread{Source: "exec"})
		f.home.Add(codextest.Thread{Parent: want[0]})
		newest := f.home.Add(codextest.Thread{Name: "Billing", Branch: "main", Turns: []codextest.Turn{{User: "a secret prompt"}}})

		hosts := f.hostsOf(f.sup(), codexsup.Query{})
		same(t, "the number of hosts", len(hosts), 1)
		sameList(t, "the rows", rowIDs(hosts[0].Sessions), append([]string{newest.ID}, want...)...)
		row, at := hosts[0].Sessions[0], newest.Time.Unix()
		same(t, "the length of the home's id", len(row.SourceHomeID), 64)
		same(t, "the row", fmt.Sprintf("%+v", row), fmt.Sprintf("%+v", codexsup.Session{
			ThreadID: newest.ID, Name: "Billing", Cwd: f.home.Work, Status: "notLoaded", Activity: codexsup.ActivityFree,
			CreatedAt: at, UpdatedAt: at, RecencyAt: at, Source: "cli", ModelProvider: codextest.DefaultProvider,
			CLIVersion: codextest.OldestVersion, GitBranch: "main", SourceHomeID: row.SourceHomeID, CanContinue: true, CanArchive: true,
		}))
		encoded, err := jsonx.Marshal(hosts)
		f.ok(err)
		for _, private := range []string{"secret", f.home.Dir} {
			same(t, "the count of "+private, strings.Count(string(encoded), private), 0)
		}
	})
}

func TestArchivedSessionsNeverAppearInTheCatalog(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		f.home.Add(codextest.Thread{Name: "report", Archived: true})
		kept, ours, theirs := f.home.Add(codextest.Thread{Name: "report"}), f.source("a"), f.source("b")
		f.listsOnce(f.everyRow(codexsup.Query{}), kept, ours, theirs)
		f.listsOnce(f.everyRow(codexsup.Query{Search: "report"}), kept)

		f.ok(f.archive(ours.ID))
		f.listsOnce(f.everyRow(codexsup.Query{}), kept, theirs)
		f.ok(f.dial(f.home.Options()).ArchiveThread(f.ctx, nil, theirs.ID))
		f.shows("the other process's archive is gone", func() bool { return f.rowFor(theirs.ID).ThreadID == "" })
		f.listsOnce(f.everyRow(codexsup.Query{}), kept)
	})
}

func TestHealthyHostsRemainVisibleWhenAnotherFails(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		other := codextest.NewHome(t)
		healthy, own := other.Add(codextest.Thread{}), f.source("a")
		f.opts.Settings.Homes = []codexsup.Home{{Path: other.Dir, Label: "work"}}
		f.proxied().proxy.FailConnect(fmt.Errorf("secret detail of %s", f.home.Dir))

		hosts := f.hostsOf(f.sup(), codexsup.Query{})
		same(t, "the number of hosts", len(hosts), 2)
		f.listsOnce(hosts[1].Sessions, healthy)
		failed := hosts[0]
		f.refused(failed.Err(), codexsup.ErrUnavailable)
		same(t, "the code", failed.Error.Code, "APP_SERVER_UNAVAILABLE")
		same(t, "whether it is connected or has rows", failed.Connected || len(failed.Sessions) > 0, false)
		same(t, "whether the message leaks", strings.Contains(failed.Error.Message, "secret"), false)

		f.proxy.FailConnect(nil)
		f.listsOnce(f.everyRow(codexsup.Query{}), own)
	})
}

func TestAHungHostDoesNotHoldUpTheOthers(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		f.opts.Settings.Homes = []codexsup.Home{{Path: codextest.NewHome(t).Dir}}
		f.proxied().proxy.Add(codextest.Rule{Method: "thread/list", Fault: codextest.DropRequest, Times: codextest.Always})
		for host, err := range f.sup().List(f.ctx, codexsup.Query{}) {
			f.ok(cmp.Or(err, host.Err()))
			same(t, "whether the hung host came first", host.HostID == codexsup.LocalHost, false)
			break
		}
	})
}

func TestPassiveListingNeverSubscribesToOrAnswersApprovals(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		thread := f.source("a")
		owner := f.share()
		same(t, "the status", f.rowFor(thread.ID).Status, "notLoaded")

		events := owner.Subscribe(thread.ID)
		f.ok(owner.Call(f.ctx, "thread/resume", map[string]string{"threadId": thread.ID, "approvalPolicy": "on-request", "sandbox": "read-only"}, nil))
		f.home.Model.Enqueue(codextest.Command("touch made"))
		_, err := owner.StartTurn(f.ctx, nil, appserver.TurnParams{ThreadID: thread.ID, Text: "go"})
		f.ok(err)
		for event := (appserver.Event{}); event.Request == nil; {
			event, err = events.Next(f.ctx)
			f.ok(err)
		}
		waiting := func() bool { return slices.Contains(f.rowFor(thread.ID).ActiveFlags, "waitingOnApproval") }
		f.eventually("the row waits for approval", waiting)
		row := f.rowFor(thread.ID)
		same(t, "the status", row.Status, "active")
		same(t, "whether it offers an action", row.CanContinue || row.CanArchive, false)
		_, err = f.sup().Transcript(f.ctx, codexsup.Ref{ThreadID: thread.ID}, codexsup.Page{})
		f.ok(err)
		f.restart()

		native, err := owner.ReadThread(f.ctx, thread.ID)
		f.ok(err)
		sameList(t, "the flags after we have gone", native.Status.ActiveFlags, "waitingOnApproval")
		same(t, "the model's requests", f.home.Model.Count(), 1)
	})
}

func TestTheCatalogOnlyEverReads(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		thread := f.proxied().source("a")
		f.everyRow(codexsup.Query{Openings: true})
		f.everyRow(codexsup.Query{Search: "needle"})
		_, err := f.sup().Transcript(f.ctx, codexsup.Ref{ThreadID: codexsup.ShortID(thread.ID)}, codexsup.Page{})
		f.ok(err)
		for _, call := range f.proxy.Calls() {
			if !slices.Contains([]string{"initialize", "thread/list", "thread/read", "thread/turns/list"}, call.Method) || strings.Contains(string(call.Params), "needle") {
				t.Errorf("the catalog called %s %s", call.Method, call.Params)
			}
		}
	})
}

func TestEachThreadIsListedOnceAtAnyPageSize(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		threads := f.addTied(23, 6)
		second := strings.TrimSuffix(threads[7].Path, ".jsonl") + "_01900000-0000-7000-8000-000000000001.jsonl"
		f.ok(os.WriteFile(second, []byte(f.read(threads[7].Path)), 0o600))
		for _, limit := range []int{1, 2, 5, 6, 22, 23, 100} {
			rows := f.everyRow(codexsup.Query{Limit: limit})
			f.listsOnce(rows, threads...)
			same(t, "whether the newest are first", slices.IsSortedFunc(rows, func(a, b codexsup.Session) int { return cmp.Compare(b.RecencyAt, a.RecencyAt) }), true)
		}
	})
}

func TestASecondWithMoreThreadsThanANativePageIsListedWhole(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		threads := f.addTied(260, 250)
		f.listsOnce(f.everyRow(codexsup.Query{Limit: 70}), threads...)
	})
}

func TestCursorsHoldAcrossProcessesWhileTheCatalogChanges(t *testing.T) {
	t.Parallel()
	for name, turns := range map[string][]int{"one-shot first": {0, 1}, "resident first": {1, 0}, "resident alone": {1}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			threads := f.addTied(20, 7)
			oneShot := f.open()
			f.opts.Resident = true
			sups, other := []*codexsup.Supervisor{oneShot, f.open()}, f.dial(f.home.Options())
			var rows []codexsup.Session
			for i, cursor := 0, ""; i == 0 || cursor != ""; i++ {
				page := f.localPage(sups[turns[i%len(turns)]], codexsup.Query{Limit: 3}, cursor)
				rows, cursor = append(rows, page.Sessions...), page.NextCursor
				f.ok(other.ArchiveThread(f.ctx, nil, rows[len(rows)-1].ThreadID))
				f.home.Add(codextest.Thread{})
			}
			f.listsOnce(rows, threads...)
		})
	}
}

func TestAThreadThatRunsATurnInMidListingIsNotSkipped(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.opts.Resident = true
	threads := f.addTied(6, 1)
	page := f.localPage(f.sup(), codexsup.Query{Limit: 2}, "")
	other := f.dial(f.home.Options())
	for _, thread := range []codextest.Thread{threads[5], threads[1]} {
		_, err := codextest.RunTurn(f.ctx, other, thread.ID, "more")
		f.ok(err)
		f.eventually("the thread has risen", func() bool { return f.rowFor(thread.ID).RecencyAt > thread.Time.Unix() })
	}
	f.listsOnce(append(page.Sessions, f.localPage(f.sup(), codexsup.Query{}, page.NextCursor).Sessions...), threads...)
}

func TestRestoredRolloutsAppear(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		threads := f.addTied(12, 1)
		f.everyRow(codexsup.Query{})
		// As `cp -p` and plain `cp` leave them, and more of one second than are asked about at once.
		threads = append(threads, f.home.Add(codextest.Thread{Time: longAgo.AddDate(-1, 0, 0)}), f.home.Add(codextest.Thread{Time: longAgo.Add(90 * time.Minute)}))
		for i := range 40 {
			thread := f.home.Add(codextest.Thread{Time: longAgo.Add(-time.Duration(i+1) * time.Hour)})
			f.ok(os.Chtimes(thread.Path, time.Time{}, longAgo.AddDate(0, 1, 0)))
			threads = append(threads, thread)
		}
		f.shows("they are listed", func() bool { return len(f.everyRow(codexsup.Query{Limit: 5})) == len(threads) })
		f.listsOnce(f.everyRow(codexsup.Query{Limit: 5}), threads...)

		f.restart()
		threads = append(threads, f.home.Add(codextest.Thread{Time: longAgo.AddDate(-2, 0, 0)}))
		f.listsOnce(f.everyRow(codexsup.Query{}), threads...)
	})
}

func TestTheFirstPageHasWhatWasRestoredWhileNothingRan(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		f.addTied(70, 1)
		f.everyRow(codexsup.Query{})
		f.restart()
		// The index gives its look at the files only as long as Codex takes to start.
		f.eventually("a restored thread leads the first page", func() bool {
			defer f.restart()
			restored := f.source("a")
			return f.localPage(f.sup(), codexsup.Query{}, "").Sessions[0].ThreadID == restored.ID
		})
	})
}

func TestARowWhoseRolloutIsGoneDoesNotLinger(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		kept, gone := f.source("a"), f.source("b")
		f.listsOnce(f.everyRow(codexsup.Query{}), kept, gone)
		f.ok(os.Remove(gone.Path))
		_, err := f.sup().Transcript(f.ctx, codexsup.Ref{ThreadID: gone.ID}, codexsup.Page{})
		f.refused(err, codexsup.ErrNotFound)
		f.shows("the row is gone", func() bool { return f.rowFor(gone.ID).ThreadID == "" })
		f.listsOnce(f.everyRow(codexsup.Query{}), kept)
	})
}

func TestACompressedRolloutIsListedOnceAndReads(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		thread := f.source("a", "b")
		f.everyRow(codexsup.Query{})
		f.ok(os.WriteFile(thread.Path+".zst", zstd.EncodeTo(nil, []byte(f.read(thread.Path))), 0o600))
		for _, both := range []bool{true, false} {
			if !both {
				f.ok(os.Remove(thread.Path))
				f.restart()
			}
			f.listsOnce(f.everyRow(codexsup.Query{}), thread)
			same(t, "the number of turns", len(f.transcriptOf(codexsup.ShortID(thread.ID), codexsup.Page{}).Turns), 2)
		}
	})
}

func TestSearchMatchesTitlesInAnyCaseAndNeverPrompts(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		titled := func(name string) codextest.Thread {
			return f.home.Add(codextest.Thread{Name: name, Time: longAgo.AddDate(-1, 0, 0)})
		}
		found := map[string]codextest.Thread{
			"GRÖSSEN": titled("die Größenprüfung"), "ПОИСК": titled("поиск заказов"), "οδυσσευσ": titled("ΟΔΥΣΣΕΥΣ"),
			" caf\u00e9 ": titled("Cafe\u0301 menu"), "%": titled("100% done"), "請求": titled("請求書の出力"),
		}
		f.source("a needle in the prompt")
		filler := f.addTied(230, 1)
		for search, thread := range found {
			page := f.localPage(f.sup(), codexsup.Query{Search: search}, "")
			f.listsOnce(page.Sessions, thread)
			same(t, "the cursor", page.NextCursor, "")
		}
		f.listsOnce(f.everyRow(codexsup.Query{Search: "needle", Openings: true}))
		f.listsOnce(f.everyRow(codexsup.Query{Search: "THREAD 22", Limit: 4}), append(filler[220:], filler[22])...)
	})
}

func TestCwdKeepsAFolderAndWhatIsBelowIt(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		in := func(folder string) codextest.Thread {
			return f.home.Add(codextest.Thread{Cwd: filepath.Join(f.home.Work, folder)})
		}
		top, below, _ := in("api"), in("api/v2"), in("api-old")
		f.listsOnce(f.everyRow(codexsup.Query{Cwd: top.Cwd + string(filepath.Separator)}), top, below)
	})
}

func TestHugePromptsAndTitlesLeaveRowsSmall(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		untitled := f.source("\n  Fix \x1b[31mthe\tbuild\n" + strings.Repeat("log line\n", 100_000))
		titled := f.home.Add(codextest.Thread{Name: strings.Repeat("é", 100_000)})
		same(t, "the title", f.rowFor(titled.ID).Name, strings.Repeat("é", 500))
		same(t, "the opening that nobody asked for", f.rowFor(untitled.ID).Opening, "")
		rows := f.everyRow(codexsup.Query{Openings: true})
		sameList(t, "the openings", []string{rows[0].Opening, rows[1].Opening}, "", "Fix [31mthe build")
	})
}

func TestRowsShowTheirChatAndPagesStayFullWithoutOurThreads(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		threads := f.addTied(3, 1)
		key := f.branch(threads[0].ID).Key
		row := f.rowFor(threads[0].ID)
		same(t, "the Chat", row.SessionKey, key)
		same(t, "whether a pending branch lets it be archived", row.CanArchive, false)

		f.say(key, "go")
		same(t, "whether it can be archived now", f.rowFor(threads[0].ID).CanArchive, true)
		f.restart()
		f.listsOnce(f.localPage(f.sup(), codexsup.Query{Limit: 2}, "").Sessions, threads[1:]...)
		f.listsOnce(f.everyRow(codexsup.Query{Limit: 1}), threads...)

		f.configure(func(s *codexsup.Settings) { s.Supervision = codexsup.Off })
		same(t, "whether it can be continued when switched off", f.rowFor(threads[1].ID).CanContinue, false)
	})
}

func TestARowNamesItsHolderUntilThatProcessDies(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux names the holder of a lock")
	}
	bothWays(t, func(t *testing.T, f *fixture) {
		thread := f.source("a")
		same(t, "the activity", f.rowFor(thread.ID).Activity, codexsup.ActivityFree)
		other := f.dial(f.home.Options())
		_, err := codextest.RunTurn(f.ctx, other, thread.ID, "more")
		f.ok(err)
		f.shows("it is held", func() bool { return f.rowFor(thread.ID).HeldBy != nil })
		row := f.rowFor(thread.ID)
		same(t, "the holder", *row.HeldBy, codexsup.Holder{PID: other.Info().PID, Program: "codex"})
		same(t, "the row", fmt.Sprintln(row.Status, row.Activity, row.CanContinue, row.CanArchive), "notLoaded held true false\n")
		same(t, "the number of turns", len(f.transcriptOf(thread.ID, codexsup.Page{}).Turns), 2)

		f.killCodex(other)
		f.eventually("it is free", func() bool { return f.rowFor(thread.ID).Activity == codexsup.ActivityFree })
	})
}

func (f *fixture) killCodex(conn *appserver.Conn) {
	process, err := os.FindProcess(conn.Info().PID)
	f.ok(err)
	f.ok(process.Kill())
	<-conn.Done()
}

func TestAHomeBehindAWebSocketIsListedWithUnknownActivity(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		first := f.source("a")
		options := f.home.Listen(t, appserver.WebSocket)
		f.opts.Settings.AppServer = codexsup.AppServer{Transport: appserver.WebSocket, URL: options.URL, AuthToken: options.AuthToken}
		same(t, "the activity", f.rowFor(first.ID).Activity, codexsup.ActivityUnknown)
		same(t, "the thread of a short id", f.transcriptOf(codexsup.ShortID(first.ID), codexsup.Page{}).ThreadID, first.ID)

		restored := f.source("b")
		f.ok(f.dial(f.home.Options()).RenameThread(f.ctx, nil, first.ID, "renamed"))
		f.shows("both changes came", func() bool { return f.rowFor(first.ID).Name == "renamed" && f.rowFor(restored.ID).ThreadID != "" })
	})
}

func TestListRefusesBadQueries(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		f.addTied(3, 1)
		cursor := f.localPage(f.sup(), codexsup.Query{Limit: 1}, "").NextCursor
		at := func(cursor string) codexsup.Query {
			return codexsup.Query{Cursors: map[string]string{codexsup.LocalHost: cursor}}
		}
		firstError := func(ctx context.Context, sup *codexsup.Supervisor, q codexsup.Query) error {
			for _, err := range sup.List(ctx, q) {
				return err
			}
			return nil
		}
		for _, q := range []codexsup.Query{{Limit: -1}, {Limit: 101}, {Agent: "nobody"}, {HostIDs: make([]string, 501)}, at("junk"), at(cursor[:len(cursor)-4]), at(strings.Repeat("A", 5000))} {
			f.refused(firstError(f.ctx, f.sup(), q), codexsup.ErrInvalidArgument)
		}
		same(t, "the hosts that an unknown id matches", len(f.hostsOf(f.sup(), codexsup.Query{HostIDs: []string{"node:nowhere"}})), 0)
		reader := f.sup().As(codexsup.Caller{Scopes: []codexsup.Scope{codexsup.ScopeRead}})
		f.refused(firstError(f.ctx, reader, codexsup.Query{}), codexsup.ErrForbidden)
		f.configure(func(s *codexsup.Settings) { s.CatalogDisabled = true })
		f.refused(firstError(f.ctx, f.sup(), codexsup.Query{}), codexsup.ErrCatalogDisabled)
	})
}

func TestAResidentIndexIsBuiltFromOpenOn(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	f.opts.Resident = true
	threads := f.addTied(3, 1)
	opened := make(chan struct{})
	f.proxy.Add(codextest.Rule{Method: "thread/list", Before: func(codextest.Call) { <-opened }})
	f.sup()
	close(opened)
	f.eventually("Codex is listed before any call", func() bool { return len(f.proxy.Calls("thread/list")) > 0 })
	f.listsOnce(f.everyRow(codexsup.Query{}), threads...)
}

func TestCallersShareOneWalkAndAnUnchangedHomeCostsNoCalls(t *testing.T) {
	t.Parallel()
	f := newFixture(t).proxied()
	f.opts.Resident = true
	threads := f.addTied(250, 1)
	goOn := make(chan struct{})
	release := sync.OnceFunc(func() { close(goOn) })
	defer release()
	f.proxy.Add(codextest.Rule{Method: "thread/list", Match: func(c codextest.Call) bool { return strings.Contains(string(c.Params), `"cursor"`) }, Before: func(codextest.Call) { <-goOn }})
	same(t, "the first page while the walk is held up", len(f.localPage(f.sup(), codexsup.Query{}, "").Sessions), 50)

	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() {
			for host, err := range f.sup().List(f.ctx, codexsup.Query{Search: "thread 0"}) {
				if err != nil || !slices.Equal(rowIDs(host.Sessions), []string{threads[0].ID}) {
					t.Errorf("a search gave %+v, %v", host, err)
				}
			}
		})
	}
	release()
	callers.Wait()
	walked := 0
	for _, call := range f.proxy.Calls("thread/list") {
		same(t, "whether Codex was spared a scan", strings.Contains(string(call.Params), `"useStateDbOnly":true`), true)
		if params := string(call.Params); strings.Contains(params, "recency_at") && !strings.Contains(params, `"cursor"`) {
			walked++
		}
	}
	same(t, "the walks", walked, 1)

	// Codex's own start-up writes may still echo.
	f.eventually("the calls have stopped", func() bool {
		before := len(f.proxy.Calls())
		f.listsOnce(f.everyRow(codexsup.Query{}), threads...)
		time.Sleep(2500 * time.Millisecond)
		return len(f.proxy.Calls()) == before
	})
}

func TestTheCatalogSurvivesCrashesAndLeavesNoCodexBehind(t *testing.T) {
	bothWays(t, func(t *testing.T, f *fixture) {
		threads := []codextest.Thread{f.proxied().source("a")}
		f.everyRow(codexsup.Query{})
		for range 3 {
			f.proxy.Kill()
			threads = append(threads, f.source("more"))
			f.eventually("the list is whole again", func() bool { return len(f.hostsOf(f.sup(), codexsup.Query{})[0].Sessions) == len(threads) })
		}
		made, open := f.proxy.Connections()
		same(t, "the Codex processes, made and running", [2]int{made, open}, [2]int{4, 1})
		f.restart()
		f.eventually("Codex has gone", func() bool { _, open := f.proxy.Connections(); return open == 0 })
	})
}
