//go:build unix

package controlui_test

import (
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/codexsup/go-sdk/appserver/codextest"
)

// BenchmarkIdleTab gives this process's CPU time for each second, with no tab
// and then with the home page and a Chat open.
func BenchmarkIdleTab(b *testing.B) {
	const watched = 30 * time.Second
	s := newSite(b)
	s.home.Generate(codextest.BenchmarkSeed, 500)
	thread := s.home.Add(codextest.Thread{})
	key := s.start().branch(thread)
	s.run(key, "hello")
	used := func() time.Duration {
		var usage syscall.Rusage
		s.ok(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	measure := func(name string) {
		runtime.GC()
		time.Sleep(5 * time.Second)
		before := used()
		time.Sleep(watched)
		b.ReportMetric(1000*(used()-before).Seconds()/watched.Seconds(), name+"-cpu-ms/s")
	}
	measure("no-tab")
	chat := s.open("chat?key=" + key)
	chat.onChat()
	home := s.newWindow(chat.ctx)
	home.visit("")
	home.see(".row", "")
	measure("two-tabs")
	b.ReportMetric(0, "ns/op")
}
