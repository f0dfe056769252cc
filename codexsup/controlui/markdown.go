package controlui

import (
	"bufio"
	"bytes"
	"html/template"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	gtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// converter has no parser for HTML, which therefore stays text.
var converter = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(
				util.Prioritized(parser.NewSetextHeadingParser(), 100), util.Prioritized(parser.NewThematicBreakParser(), 200),
				util.Prioritized(parser.NewListParser(), 300), util.Prioritized(parser.NewListItemParser(), 400),
				util.Prioritized(parser.NewCodeBlockParser(), 500), util.Prioritized(parser.NewATXHeadingParser(), 600),
				util.Prioritized(parser.NewFencedCodeBlockParser(), 700), util.Prioritized(parser.NewBlockquoteParser(), 800),
				util.Prioritized(parser.NewParagraphParser(), 1000),
			),
			parser.WithInlineParsers(
				util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewLinkParser(), 200),
				util.Prioritized(parser.NewAutoLinkParser(), 300), util.Prioritized(parser.NewEmphasisParser(), 500),
			),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		)),
		goldmark.WithExtensions(
			// The content policy allows no style attribute.
			extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
			extension.Strikethrough, extension.Linkify, extension.TaskList,
		),
		goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(inertNodes{}, 100))),
	)
})

// maxTangle is reached by 100 kB with 5,000 markers and no blank line.
const maxTangle = 5e8

var deeplyNested = regexp.MustCompile(`^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){40}`)

// tangled reports whether the parser could take seconds. Its work grows with
// the depth of nesting, and with a paragraph's length times its markers.
func tangled(text string) bool {
	var tangle, length, markers float64
	for line := range strings.Lines(text) {
		if strings.Trim(line, " \t\r\n") == "" {
			tangle, length, markers = tangle+length*markers, 0, 0
			continue
		}
		if deeplyNested.MatchString(line) {
			return true
		}
		length += float64(len(line))
		for _, marker := range []string{"[", "*", "_", "~"} {
			markers += float64(strings.Count(line, marker))
		}
	}
	return tangle+length*markers > maxTangle
}

const highlighterKey = "highlighter"

// partBytes is the size of the parts of a message, which a browser lays out
// only when they come into view.
const partBytes = 4 << 10

// markdown leaves code plain while it streams, since all of it is rendered for each frame.
func markdown(text string, streaming bool) (template.HTML, error) {
	if tangled(text) {
		return template.HTML(`<p class="text">` + template.HTMLEscapeString(text) + "</p>"), nil
	}
	source := []byte(text)
	var out bytes.Buffer
	buffered, begun := bufio.NewWriter(&out), 0
	out.WriteString(`<div class="part">`)
	document := converter().Parser().Parse(gtext.NewReader(source))
	if !streaming {
		document.OwnerDocument().AddMeta(highlighterKey, new(highlighter))
	}
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		if out.Len()-begun > partBytes {
			begun = out.Len()
			out.WriteString(`</div><div class="part">`)
		}
		if err := converter().Renderer().Render(buffered, source, node); err != nil {
			return "", err
		}
	}
	return template.HTML(out.String() + "</div>"), nil
}

// inertNodes renders what could load or run something, and code.
type inertNodes struct{}

func (inertNodes) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindLink, ast.KindImage, ast.KindAutoLink} {
		r.Register(kind, renderLink)
	}
	r.Register(ast.KindFencedCodeBlock, renderCode)
	r.Register(ast.KindCodeBlock, renderCode)
}

// renderLink links only to the web. An image becomes such a link, and any other
// target, such as a file or a script, is shown as text.
func renderLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	var target, label, after string
	switch n := node.(type) {
	case *ast.Link:
		target, after = string(n.Destination), string(n.Destination)
	case *ast.Image:
		target, label, after = string(n.Destination), "Image: ", string(n.Destination)
	case *ast.AutoLink:
		target, label = string(n.URL(source)), string(n.Label(source))
	}
	escape := template.HTMLEscapeString
	open, end := "", ""
	if parsed, err := url.Parse(target); err == nil && parsed.Host != "" && (parsed.Scheme == "https" || parsed.Scheme == "http") {
		href := escape(string(util.URLEscape([]byte(target), true)))
		open, end = `<a href="`+href+`" title="`+href+`" target="_blank" rel="noopener noreferrer">`, "</a>"
	} else if after != "" {
		end = ` <span class="target">(` + escape(after) + `)</span>`
	}
	if entering {
		end = open + escape(label)
	}
	_, err := w.WriteString(end)
	return ast.WalkContinue, err
}

func renderCode(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	text, language := string(node.Lines().Value(source)), ""
	if fenced, ok := node.(*ast.FencedCodeBlock); ok {
		language = string(fenced.Language(source))
	}
	body := template.HTMLEscapeString(text)
	if language == "diff" || language == "patch" {
		body = string(colourDiff(text))
	} else if colours, ok := node.OwnerDocument().Meta()[highlighterKey].(*highlighter); ok {
		body = string(colours.code(language, text))
	}
	_, err := w.WriteString(`<figure class="code"><figcaption>` + template.HTMLEscapeString(language) +
		`<button type="button" class="quiet" data-copy>Copy</button></figcaption><pre tabindex="0"><code>` + body + `</code></pre></figure>`)
	return ast.WalkSkipChildren, err
}

func colourDiff(diff string) template.HTML {
	var out strings.Builder
	for line := range strings.Lines(diff) {
		open, end := "", ""
		switch {
		case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "@@"):
			open, end = "<b>", "</b>"
		case line[0] == '+':
			open, end = "<ins>", "</ins>"
		case line[0] == '-':
			open, end = "<del>", "</del>"
		}
		out.WriteString(open + template.HTMLEscapeString(line) + end)
	}
	return template.HTML(out.String())
}
