package driver

import (
	"runtime"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/codexsup/internal/homes"
	"github.com/codexsup/go-sdk/model"
)

func TestARefusedResumeLeavesNoQueueThatEventsFill(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		synctest.Wait()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	synctest.Test(t, func(t *testing.T) {
		s := newScripted(t, map[string]string{"thread/resume": refusal("no")})
		s.thread.events.Close()
		s.o.home, s.o.Lease = new(homes.Home), &appserver.Lease{Conn: s.thread.conn}
		if result := s.o.resume(model.Effect{Thread: "thread"}); result.Outcome != model.Refused {
			t.Fatalf("the resume gave %+v", result)
		}
		const events, size = 512, 32 << 10
		before := heap()
		for range events {
			s.notify(appserver.EventDelta, `"delta":"`+strings.Repeat("x", size)+`"`)
		}
		if kept := heap() - before; kept > events*size/2 {
			t.Errorf("%d bytes of events are kept for nobody", kept)
		}
	})
}
