package rollout

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAChangeDuringTheRead(t *testing.T) {
	text := strings.Repeat("{}\n", 1000)
	put := func(path, text string) error { return os.WriteFile(path, []byte(text), 0o600) }
	touch := func(f File, attempt int) error { return os.Chtimes(f.Path, time.Time{}, time.Unix(int64(attempt), 0)) }
	for name, test := range map[string]struct {
		change func(f File, attempt int) error
		want   error
	}{
		"growth":              {func(f File, _ int) error { return put(f.Path, text+"{") }, nil},
		"one touch":           {func(f File, _ int) error { return touch(f, 1) }, nil},
		"endless rewriting":   {touch, ErrChanged},
		"truncation":          {func(f File, _ int) error { return os.Truncate(f.Path, 3) }, ErrChanged},
		"truncation, growth":  {func(f File, _ int) error { return put(f.Path, strings.Repeat("[]\n", 2000)) }, ErrChanged},
		"a new hard link":     {func(f File, _ int) error { return os.Link(f.Path, f.Path+".twin") }, ErrHardLink},
		"removal":             {func(f File, _ int) error { return os.Remove(f.Path) }, ErrReplaced},
		"an equal substitute": {func(f File, _ int) error { return errors.Join(os.Remove(f.Path), put(f.Path, text)) }, ErrReplaced},
		"a substitute home": {func(f File, _ int) error {
			return errors.Join(os.Rename(f.Home, f.Home+".old"), os.Mkdir(f.Home, 0o700), put(f.Path, text))
		}, ErrReplaced},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "home")
			file := File{Home: dir, Path: filepath.Join(dir, "r.jsonl")}
			if err := errors.Join(os.Mkdir(dir, 0o700), put(file.Path, text)); err != nil {
				t.Fatal(err)
			}
			attempt := 0
			_, err := inHome(t.Context(), file, time.Hour, func(ctx context.Context, h home, name string) (int, error) {
				return read(ctx, h, name, func(*lines) (int, error) {
					attempt++
					return 0, test.change(file, attempt)
				})
			})
			if !errors.Is(err, test.want) {
				t.Errorf("got %v, want %v", err, test.want)
			}
		})
	}
}

func TestASlowReadTimesOut(t *testing.T) {
	dir := t.TempDir()
	file := File{Home: dir, Path: filepath.Join(dir, "r.jsonl")}
	if err := os.WriteFile(file.Path, []byte("{}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := inHome(t.Context(), file, time.Millisecond, func(ctx context.Context, h home, name string) (span, error) {
		return read(ctx, h, name, func(l *lines) (span, error) {
			<-ctx.Done()
			return l.from(0, maxRecord)
		})
	})
	if !errors.Is(err, ErrTimeout) {
		t.Errorf("got %v", err)
	}
}
