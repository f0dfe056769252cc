package nodecmd_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/codexsup/go-sdk/internal/jsonx"
	"github.com/codexsup/go-sdk/internal/verify/expect"
	"github.com/codexsup/go-sdk/nodecmd"
)

type piece struct {
	N    int    `json:"n"`
	Text string `json:"text"`
}

func TestASlowReaderHoldsUpItsWriterAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var near, far *nodecmd.Pipe
		near = nodecmd.NewPipe(func(_ context.Context, packet jsonx.Raw) error { return far.Receive(string(packet)) })
		far = nodecmd.NewPipe(func(_ context.Context, packet jsonx.Raw) error { return near.Receive(string(packet)) })
		const count = 100
		text, written := strings.Repeat("é\x01\"\n", 5000), 0
		go func() {
			for ; written < count; written++ {
				expect.OK(t, nodecmd.Write(t.Context(), near, piece{written, text}))
			}
			expect.OK(t, near.CloseWrite(t.Context()))
		}()
		synctest.Wait()
		expect.Same(t, "whether the writer waits", written > 0 && written < count, true)
		read := 0
		for got, err := range nodecmd.Read[piece](t.Context(), far) {
			expect.OK(t, err)
			expect.Same(t, "the piece", got, piece{read, text})
			read++
		}
		expect.Same(t, "the pieces", read, count)
	})
}

func TestAPipeRefusesMoreThanItAskedFor(t *testing.T) {
	pipe := nodecmd.NewPipe(nil)
	var err error
	for i := 0; i < 1000 && err == nil; i++ {
		err = pipe.Receive(`"{}\n"`)
	}
	expect.Same(t, "whether it is refused", errors.Is(err, nodecmd.ErrInvalid), true)
}
