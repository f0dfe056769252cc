package controlui

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/codexsup/go-sdk/internal/verify/expect"
)

func TestDiffIsSplitByFile(t *testing.T) {
	summary := func(text string, room int) (lines []string) {
		for _, f := range filesOf(text, "/work", room, true) {
			lines = append(lines, fmt.Sprintf("%s (%s) +%d -%d, %d omitted", f.Path, f.Fate, f.Added, f.Removed, f.Omitted))
			for _, h := range f.Hunks {
				for _, line := range h.Lines {
					lines = append(lines, fmt.Sprint(line.Number, line.Mark, line.Code))
				}
			}
		}
		return lines
	}
	const patches = "--- /dev/null\n+++ /work/new file\n@@ -0,0 +1,1 @@\n+<a>\n" +
		"--- /work/old\n+++ /workshop/moved\n@@ -7,2 +7,2 @@\n same\n--- dashes\n+plus\n" +
		"--- /work/new file\n+++ /work/new file\n@@ -1 +1,2 @@\n <a>\n+b\n"
	expect.Same(t, "patches", summary(patches, 1000), []string{
		"new file (new) +2 -0, 0 omitted", "1+&lt;a&gt;", "1 &lt;a&gt;", "2+b",
		"/workshop/moved (moved from old) +1 -1, 0 omitted", "7 same", "8--- dashes", "8+plus",
	})
	expect.Same(t, "too little room", summary("--- /work/x\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-1\n-2\n", 3),
		[]string{"x (deleted) +0 -2, 1 omitted", "1-1"})
	expect.Same(t, "no diff", summary("rm -rf\n", 1000), []string{" () +0 -0, 0 omitted", "0 rm -rf"})
}

func TestHighlightingKeepsTheText(t *testing.T) {
	const code = "func f(x) { return \"a<b\\\"\" + 'c' } // it's\r\n# note\n/* open\n`\x00 <p a=\"1\"> 0x1F 日本"
	tags := regexp.MustCompile(`</?span[^>]*>`)
	for name := range lexers() {
		got := string(new(highlighter).code(name, code))
		expect.Same(t, name, html.UnescapeString(tags.ReplaceAllString(got, "")), strings.ReplaceAll(code, "\x00", "\uFFFD"))
	}
	expect.Same(t, "Go", string(new(highlighter).code("Go", `if iffy("a") > 1 // b`)),
		`<span class="keyword">if</span> <span class="name">iffy</span>(<span class="string">&#34;a&#34;</span>) &gt; <span class="number">1</span> <span class="comment">// b</span>`)
}
