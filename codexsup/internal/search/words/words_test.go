package words

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// indexed reports whether the index would offer the text for the query.
func indexed(q Query, text string) bool {
	raw, _ := AppendTerms(nil, []byte(text))
	terms := strings.Split(string(raw), " ")
	return !slices.ContainsFunc(q.Needs(), func(need Need) bool {
		return !slices.ContainsFunc(terms, func(term string) bool {
			return slices.Contains(need.Terms, term) || need.Prefix != "" && strings.HasPrefix(term, need.Prefix)
		})
	})
}

func marked(m Match) string {
	line, marks := m.Snippet, m.Marks
	for _, mark := range slices.Backward(marks) {
		line = line[:mark.Start] + "[" + line[mark.Start:mark.End] + "]" + line[mark.End:]
	}
	return line
}

func TestAQueryMarksWhatItFinds(t *testing.T) {
	for _, c := range []struct{ query, text, want string }{
		{"bug RETRY", "Fixed the retry\n\tbug.", "Fixed the [retry] [bug]."},
		{"fixing retries", "Fixed the retry bug", "[Fixed] the [retry] bug"},
		{"retry bug", "the retry works", ""},
		{`"retry bug"`, "a Retry bug here", "a [Retry bug] here"},
		{`"retry bug"`, "a bug in retry", ""},
		{`"retry bug"`, "retries bugs", ""},
		{`“retry bug” here`, "here is a retry-bug", "[here] is a [retry-bug]"},
		{`"bug retry`, "retry bug", "[retry] [bug]"},
		{"jitter", "computeBackoffJitter()", "computeBackoff[Jitter]()"},
		{"backoffjitter", "computeBackoffJitter()", "compute[BackoffJitter]()"},
		{"server", "HTTPServer", "HTTP[Server]"},
		{"GitHub", "on github", "on [github]"},
		{"max_retry", "MAX_RETRY_COUNT or maxRetry", "[MAX_RETRY]_COUNT or [maxRetry]"},
		{"catalog/index.go", "/src/internal/catalog/index.go", "/src/internal/[catalog/index.go]"},
		{"index/catalog", "/src/internal/catalog/index.go", ""},
		{"a6bb7b1", "commit a6bb7b1c9d0e4f5a6b7c8d9e", "commit [a6bb7b1]c9d0e4f5a6b7c8d9e"},
		{"step1", "step10", ""},
		{"cat", "concatenate the catalog", ""},
		{"not", "a note", ""},
		{"文字化け", "請求書PDFの文字化けを直す", "請求書PDFの[文字化け]を直す"},
		{"登录 用户", "修复用户登录的问题", "修复[用户登录]的问题"},
		{"录登", "修复用户登录的问题", ""},
		{"書 pdf", "請求書PDFの", "請求[書PDF]の"},
		{"GROSSE uber", "Größe über", "[Größe] [über]"},
		{"ЗАКАЗОВ", "поиск заказов", "поиск [заказов]"},
		{"🚀", "the 🚀 banner", "the [🚀] banner"},
		{"NEAR( a b) OR * ^c -d", "d c b a near or", "[d] [c] [b] [a] [near] [or]"},
		{"?!", "what?!", ""},
		{"needle", strings.Repeat("hay ", 99) + "needle" + strings.Repeat(" hay", 99), "…" + strings.Repeat("hay ", 9) + "[needle]" + strings.Repeat(" hay", 39) + "…"},
		{"one two", "one" + strings.Repeat(" x", 200) + " two", "[one]" + strings.Repeat(" x", 38) + "…" + strings.Repeat("x ", 12) + "[two]"},
	} {
		q, got := Parse(c.query, false), ""
		if m, ok := q.Match([]byte(c.text)); ok && indexed(q, c.text) {
			got = marked(m)
		}
		if got != c.want {
			t.Errorf("%s in %.40q\n got %q\nwant %q", c.query, c.text, got, c.want)
		}
	}
}

func TestFormsOfAWordFindEachOther(t *testing.T) {
	families := []string{
		"retry retries retried retrying", "run runs running ran", "fix fixes fixed fixing", "cache caches cached caching",
		"use uses used using", "add adds added adding", "migrate migrated migration migrations", "configure configuring configuration",
		"connect connected connection connections", "deploy deploys deployed deployment", "status statuses", "index indexes indices",
		"cancel canceled cancelled", "parse parses parsed parsing", "class classes", "case cases", "release releases released",
		"query queries queried", "id ids", "note notes noted", "not", "plan plans planned planning", "plane planes", "try tries tried trying",
		"log logs logged logging", "validate validates validation", "string strings", "api apis", "cause causes caused", "install installed",
	}
	owner := map[string]string{}
	for _, family := range families {
		forms := strings.Fields(family)
		root := string(stem([]byte(forms[0])))
		for _, form := range forms {
			if got := string(stem([]byte(form))); got != root {
				t.Errorf("%s gives %s, and %s gives %s", form, got, forms[0], root)
			}
		}
		if other := owner[root]; other != "" {
			t.Errorf("%q and %q are taken for one word", other, family)
		}
		owner[root] = family
	}
}

func TestEveryBeginningOfAWordFindsItAsOneTypes(t *testing.T) {
	for _, text := range []string{"running", "retrying", "configurations", "making", "deployments"} {
		for end := 2; end <= len(text); end++ {
			q := Parse(text[:end], true)
			if _, ok := q.Match([]byte(text)); !ok || !indexed(q, text) {
				t.Errorf("%s does not find %s", text[:end], text)
			}
		}
	}
	if _, ok := Parse("runn ", true).Match([]byte("running")); ok {
		t.Error("a word that a space ends was taken as unfinished")
	}
}

func TestAnyTextFindsItselfWithASoundSnippet(t *testing.T) {
	pieces := rapid.SampledFrom([]string{" ", "\n", `"`, "a", "Retry", "ies", "ING", "7", "é", "e\u0301", "ß", "日", "本", "ｶﾞ", "🚀", "\uFE0F", "\xff", "/", "½", "İ", strings.Repeat("xy ", 40), strings.Repeat("z", 150)})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 30).Draw(t, "text"), "")
		q := Parse(text, rapid.Bool().Draw(t, "prefix"))
		m, ok := q.Match([]byte(text))
		if ok != (q.Size() > 0) || !indexed(q, text) {
			t.Fatalf("matched: %v, indexed: %v", ok, indexed(q, text))
		}
		if !ok {
			return
		}
		line, marks := m.Snippet, m.Marks
		if !utf8.ValidString(line) || strings.Contains(line, "\n") || len(line) > 2000 || len(marks) == 0 {
			t.Fatalf("snippet %q with marks %v", line, marks)
		}
		at := 0
		for _, mark := range marks {
			if mark.Start < at || mark.End <= mark.Start || mark.End > len(line) || !utf8.ValidString(line[mark.Start:mark.End]) {
				t.Fatalf("snippet %q with marks %v", line, marks)
			}
			at = mark.End
		}
	})
}
