package faults

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/codexsup/go-sdk/appserver/codextest"
	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/codexsup/store"
	"github.com/codexsup/go-sdk/codexsup/store/sqlite"
)

// failing is a store whose commits fail from the nth on, as when a disk fills.
type failing struct {
	store.Store
	left atomic.Int64
}

func (f *failing) Update(ctx context.Context, change func(store.Tx) error) error {
	return f.Store.Update(ctx, func(tx store.Tx) error {
		if err := change(tx); err != nil || f.left.Add(-1) >= 0 {
			return err
		}
		return syscall.ENOSPC
	})
}

func (k *killer) branch() string {
	source := k.home.Add(codextest.Thread{Turns: []codextest.Turn{{User: "from the source", Assistant: "the mirrored reply"}}})
	chat, err := k.sup.Continue(k.ctx, codexsup.Ref{ThreadID: source.ID})
	k.ok(err)
	return chat.Key
}

func TestChatSurvivesAFailureOfEachCommitOfItsFirstTurn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	db, err := sqlite.Open(w.ctx, w.state)
	w.ok(err)
	t.Cleanup(func() { _ = db.Close() })
	disk, opts := &failing{Store: db}, w.options()
	opts.Store = disk
	k := &killer{world: w, sup: w.open(opts)}
	for commits := int64(0); ; commits++ {
		disk.left.Store(1000)
		key := k.branch()
		disk.left.Store(commits)
		result, err := converse(k.ctx, k.sup, key, victimInput)
		if err != nil && !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("after %d commits the error hides its cause: %v", commits, err)
		}
		failed := disk.left.Swap(1000) < 0
		k.checkChat(key, result.Status != "", result.Status == codexsup.Completed)
		if !failed {
			return
		}
	}
}

// smallDisk moves the state folder onto a file system of its own.
func (w *world) smallDisk() {
	if err := syscall.Mount("tmpfs", w.state, "tmpfs", 0, "size=2m,mode=0700"); err != nil {
		w.t.Skipf("this needs the right to mount a tmpfs: %v", err)
	}
	w.t.Cleanup(func() { w.ok(syscall.Unmount(w.state, syscall.MNT_DETACH)) })
}

func TestFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.smallDisk()
	k := &killer{world: w, sup: w.open(w.options())}
	key := k.branch()
	k.say(k.sup, key, "before")

	filler := filepath.Join(w.state, "filler")
	if err := os.WriteFile(filler, make([]byte, 2<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: %v", err)
	}
	asked := k.home.Model.Count()
	_, err := converse(k.ctx, k.sup, key, codexsup.Input{Text: strings.Repeat("too much ", 100_000)})
	if !errors.Is(err, codexsup.ErrUnavailable) || !strings.Contains(err.Error(), "space") || k.home.Model.Count() != asked {
		t.Fatalf("a message that cannot be stored must not be sent: %v", err)
	}
	w.ok(os.Remove(filler))
	k.checkChat(key, false, false)
}

func TestReadOnlyStoreLosesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.smallDisk()
	k := &killer{world: w, sup: w.open(w.options())}
	key := k.branch()
	w.ok(k.sup.Close())

	w.ok(syscall.Mount("", w.state, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	sup, err := codexsup.Open(w.ctx, w.options())
	if err == nil {
		_, err = converse(w.ctx, sup, key, victimInput)
		w.ok(sup.Close())
	}
	if !errors.Is(err, codexsup.ErrUnavailable) || k.home.Model.Count() != 0 {
		t.Fatalf("a message that cannot be stored must not be sent: %v", err)
	}
	w.ok(syscall.Mount("", w.state, "", syscall.MS_REMOUNT, ""))
	k.sup = w.open(w.options())
	k.checkChat(key, false, false)
}

func TestTruncatedStoreIsReportedAndLeftAsItIs(t *testing.T) {
	t.Parallel()
	k := newKiller(t)
	key := k.branch()
	k.say(k.sup, key, "before")
	k.ok(k.sup.Close())
	paths, err := filepath.Glob(filepath.Join(k.state, "*.db"))
	if err != nil || len(paths) != 1 {
		t.Fatalf("the store's files are %v (%v)", paths, err)
	}
	whole, err := os.ReadFile(paths[0])
	k.ok(err)
	for _, size := range []int{0, 50, 4096, len(whole) / 2} {
		t.Run(fmt.Sprint(size, " bytes"), func(t *testing.T) {
			k.ok(os.WriteFile(paths[0], whole[:size], 0o600))
			sup, err := codexsup.Open(k.ctx, k.options())
			if err == nil {
				_, err = converse(k.ctx, sup, key, victimInput)
				_ = sup.Close()
			}
			if left, _ := os.ReadFile(paths[0]); !errors.Is(err, store.ErrDamaged) || string(left) != string(whole[:size]) {
				t.Fatalf("got %v, and %d bytes are left", err, len(left))
			}
		})
	}
	k.ok(os.WriteFile(paths[0], whole, 0o600))
	k.sup = k.open(k.options())
	k.checkChat(key, false, false)
}
