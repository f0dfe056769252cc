package fuzz_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/codexsup/go-sdk/appserver"
	"github.com/codexsup/go-sdk/internal/catalog"
)

// FuzzCursor tries each input as it is and under a right checksum, which a
// fuzzer would never find. What is taken must be the one spelling of its place,
// and no cut of it may be taken too.
func FuzzCursor(f *testing.F) {
	for _, body := range []string{
		"", "junk", "0 0  ", "-1 -8000000000000000 x ",
		"18f6c2a1d0e3b400 6a18a500 019e7044-8800-7b99-80cf-cfb649c08c97 ",
		"0 6a18a500  2026-05-28T20:26:40.003Z|019e7044-8800-7b99-80cf-cfb649c08c97",
	} {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		sealed := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%08x %s", uint32(xxh3.HashString(body)), body))
		for _, text := range []string{body, sealed} {
			cursor, err := catalog.ParseCursor(text)
			if err != nil {
				if !errors.Is(err, appserver.ErrInvalidCursor) || cursor != (catalog.Cursor{}) {
					t.Fatalf("%q gave %v and %v", text, cursor, err)
				}
				continue
			}
			if cursor.String() != text {
				t.Fatalf("%q was taken for %q", text, cursor)
			}
			for cut := 1; cut < len(text); cut++ {
				if _, err := catalog.ParseCursor(text[:cut]); err == nil {
					t.Fatalf("the first %d bytes of %q were taken", cut, text)
				}
			}
		}
	})
}
