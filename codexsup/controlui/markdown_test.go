package controlui

import (
	"flag"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"a <b>c</b>":                     "<p>a &lt;b&gt;c&lt;/b&gt;</p>",
		"<!-- x -->":                     "&lt;!-- x --&gt;",
		"[a](https://example.com/?b&c)":  `<a href="https://example.com/?b&amp;c"`,
		"[main.go](/src/main.go:12)":     `main.go <span class="target">(/src/main.go:12)</span>`,
		"![cat](https://example.com/c)":  ">Image: cat</a>",
		"```diff\r\n-a\r\n+b\r\n```":     "</del><ins>+b",
		"| a |\n| --: |\n| 1 |":          `<td align="right">1</td>`,
		"```go\nif a < b {":              `<span class="keyword">if</span> a &lt; b {`,
		"see https://example.com/a now.": ">https://example.com/a</a> now.",
	} {
		if got, err := markdown(text, false); err != nil || !strings.Contains(string(got), want) {
			t.Errorf("%q gave %q, %v; want %q in it", text, got, err, want)
		}
	}
}

func TestTangledMarkdownIsShownAsText(t *testing.T) {
	for unit, plain := range map[string]bool{"[a](<": true, "> ": true, "1. ": true, "*a_ ": true, "- **a** [b](c)\n\n": false, "| a | b |\n": false} {
		got, err := markdown(strings.Repeat(unit, messageShown/len(unit)), false)
		if err != nil || strings.HasPrefix(string(got), `<p class="text">`) != plain || strings.Contains(string(got), "(<") {
			t.Errorf("%q gave %.60q, %v", unit, got, err)
		}
	}
}

func TestMarkdownMakesOnlyHarmlessTags(t *testing.T) {
	harmless := regexp.MustCompile(`</?(p|br|hr|em|strong|del|ins|b|code|pre|ul|ol|li|blockquote|h[1-6]|table|thead|tbody|tr|th|td|a|span|figure|figcaption|button|div)>|` +
		`<(ol start|t[hd] align|span class|div class|figure class)="\w+">|<button type="button" class="quiet" data-copy>|<pre tabindex="0">|<input (checked="" )?disabled="" type="checkbox">|` +
		`<a href="(?i:https?)://[^"<>]*" title="[^"<>]*" target="_blank" rel="noopener noreferrer">`)
	piece := rapid.SampledFrom([]string{
		"[", "](", ")", "![", "]: ", "<", ">", `"`, "'", " ", "\n", "\n\n", "```", "`", "*", "- ", "| a |\n|-|\n", "\\", "&#106;", "&quot;",
		"javascript:x", "data:text/html,x", "https://a.test/", "//a.test", "<img src=x>", "<script>", " onclick=x", "a", "diff", "html\n", "js\n",
	})
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		html, err := markdown(strings.Join(rapid.SliceOfN(piece, 1, 30).Draw(t, "text"), ""), false)
		if err != nil || strings.Contains(harmless.ReplaceAllString(string(html), ""), "<") {
			t.Fatalf("%v in %s", err, html)
		}
	})
}

// BenchmarkMarkdown renders the longest message that is shown, of each kind
// that is hard for a parser.
func BenchmarkMarkdown(b *testing.B) {
	for name, unit := range map[string]string{
		"prose": "Some **words** and `code`.\n\n", "brackets": "[", "links": "[a](", "quotes": "> ", "lists": "- ", "stars": "*a ", "mixed": "*a_ ", "closers": "a* b_ ",
		"ticks": "`a``", "tables": "|a|b|\n|-|-|\n", "angles": "<a", "words": "word ", "refs": "[a]: b\n", "mail": "a.b-", "indent": "- a\n  ",
	} {
		b.Run(name, func(b *testing.B) {
			text := strings.Repeat(unit, messageShown/len(unit)) + "x"
			for b.Loop() {
				if _, err := markdown(text, false); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
