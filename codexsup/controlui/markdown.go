package controlui

import (
	"html/template"
	"net/url"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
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

func markdown(text string) (template.HTML, error) {
	var out strings.Builder
	err := converter().Convert([]byte(text), &out)
	return template.HTML(out.String()), err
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
	}
	_, err := w.WriteString(`<figure class="code"><figcaption>` + template.HTMLEscapeString(language) +
		`<button type="button" class="quiet" data-copy>Copy</button></figcaption><pre><code>` + body + `</code></pre></figure>`)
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
