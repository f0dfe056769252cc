package console

import (
	"encoding/json"
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
	"pgregory.net/rapid"
)

// The properties are seeded. -rapid.seed=0 draws a new seed.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

func capture(width int) (*Stream, *strings.Builder) {
	var out strings.Builder
	console := new(Console)
	console.Out = &Stream{console: console, file: &out, Width: width}
	return console.Out, &out
}

var awkward = rapid.OneOf(rapid.String(), rapid.StringOf(rapid.SampledFrom([]rune("a 請é\n\t\r\x00\x07\x1b[]2J\x7f\u0085\u009b\u202e\u2066\u2028"))))

func harmful(r rune) bool {
	return r != '\n' && r != '\t' && unicode.IsControl(r) || '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}

func TestNoTextReachesTheTerminalAsAControl(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := awkward.Draw(t, "text")
		split := rapid.IntRange(0, len(text)).Draw(t, "split")
		s, out := capture(40)
		s.Printf("%s", text[:split])
		s.Paint(Red, "%s", text[split:])
		s.Quote(text, DiffLook)
		s.Table([]Column{{Title: "A"}}, [][]Cell{{{Text: text}}})
		if got := out.String(); strings.ContainsFunc(got, harmful) || !utf8.ValidString(got) {
			t.Fatalf("wrote %q", got)
		}
	})
}

func TestJSONEscapesControlsAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := awkward.Draw(t, "text")
		s, out := capture(0)
		var back string
		if err := s.JSONLine(text); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal([]byte(out.String()), &back); err != nil || back != text || strings.ContainsFunc(out.String(), harmful) {
			t.Fatalf("wrote %q, which reads as %q, %v", out, back, err)
		}
	})
}

func TestTablesFitAndKeepOneLineForEachRow(t *testing.T) {
	columns := []Column{{Title: "ID"}, {Title: "TITLE", Least: 10}, {Title: "FOLDER", Least: 8, KeepEnd: true, Optional: true}}
	words := rapid.StringOf(rapid.SampledFrom([]rune("ab 請求é\n\x1b🙂")))
	rapid.Check(t, func(t *rapid.T) {
		s, out := capture(rapid.IntRange(16, 100).Draw(t, "width"))
		rows := make([][]Cell, rapid.IntRange(1, 4).Draw(t, "rows"))
		for i := range rows {
			rows[i] = []Cell{{Text: "12345678"}, {Text: words.Draw(t, "title")}, {Text: words.Draw(t, "folder")}}
		}
		s.Table(columns, rows)
		for _, line := range strings.Split(out.String(), "\n")[1 : 1+len(rows)] {
			if displaywidth.String(line) > s.Width || !strings.HasPrefix(line, "12345678") {
				t.Fatalf("at %d columns:\n%s", s.Width, out)
			}
		}
	})
}

func TestTableAlignsWideCharactersAndKeepsTheEndOfAPath(t *testing.T) {
	s, out := capture(20)
	s.Table([]Column{{Title: "NAME"}, {Title: "EMPTY"}, {Title: "PATH", Least: 4, KeepEnd: true}},
		[][]Cell{{{Text: "請求書"}, {}, {Text: "/a/long/way/to/billing"}}, {{Text: "ab"}, {}, {Text: "/x"}}})
	if want := "NAME    PATH\n請求書  …/to/billing\nab      /x\n"; out.String() != want {
		t.Errorf("got:\n%s", out)
	}
}

func TestQuoteCannotWrapOntoABareRow(t *testing.T) {
	s, out := capture(14)
	rows := s.Quote(Exact("ls        Allow?\u00a0\r\nb"), Plain.Look)
	if want := "  │ ls        \n  ┆ Allow?<U+0\n  ┆ 0A0>␍\n  │ b\n"; out.String() != want || rows != 4 {
		t.Errorf("got %d rows:\n%s", rows, out)
	}
}

func TestWrapHangsAndKeepsWordsWhole(t *testing.T) {
	s, _ := capture(12)
	if got, want := s.Wrap("one two three /a/very/long/path x", 2), "one two\n  three\n  /a/very/long/path\n  x"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestLongOutputIsWholeAndInertAcrossItsPieces(t *testing.T) {
	const n = 3000
	var texts []string
	var rows [][]Cell
	for i := range n {
		texts = append(texts, strings.Repeat("請\u202e", i%7+1))
		rows = append(rows, []Cell{{Text: texts[i]}})
	}
	s, out := capture(0)
	var back []string
	if err := errors.Join(s.JSON(texts), json.Unmarshal([]byte(out.String()), &back)); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(back, texts) || strings.ContainsFunc(out.String(), harmful) || !strings.HasSuffix(out.String(), "\"\n]\n") {
		t.Errorf("the document was changed on its way: %.200q", out)
	}
	out.Reset()
	s.Table([]Column{{Title: "A"}}, rows)
	if lines := strings.Count(out.String(), "\n"); lines != n+1 {
		t.Errorf("the table has %d lines, want %d", lines, n+1)
	}
}
