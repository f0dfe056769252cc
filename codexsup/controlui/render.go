package controlui

import (
	"html/template"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/textx"
)

var (
	parseOnce    sync.Once
	allTemplates *template.Template
)

// templates are parsed at first use, so that a program that serves no page pays nothing for them.
func templates() *template.Template {
	parseOnce.Do(func() {
		allTemplates = template.Must(template.New("").Funcs(template.FuncMap{
			"asset": assetAddress, "scriptPreloads": scriptPreloads, "rerender": rerender,
			"address": address, "chatAddress": chatAddress, "threadAddress": threadAddress,
			"row": rowOf, "onNode": onNode, "short": codexsup.ShortID, "digest": digest, "moment": time.UnixMilli,
			"markdown": markdown, "exact": textx.Exact, "shellWord": textx.ShellWord,
			"count": count, "size": size, "tokens": tokens, "folder": folder,
			"sentence": sentence, "quoted": quoted, "plain": plain, "spaced": spaced,
			"rights": rights, "granted": granted, "kindsOf": kindsOf, "joinCommand": joinCommand,
			"continueFull":    func() codexsup.Mode { return codexsup.ContinueFull },
			"continueInPlace": func() codexsup.Mode { return codexsup.ContinueInPlace },
			"list":            func(items ...string) []string { return items },
		}).ParseFS(files, "templates/*.html"))
	})
	return allTemplates
}

// render runs a template. They are all embedded, so a failure is a defect here.
func render(name string, data any) template.HTML {
	var out strings.Builder
	if err := templates().ExecuteTemplate(&out, name, data); err != nil {
		return template.HTML(template.HTMLEscapeString(err.Error()))
	}
	return template.HTML(out.String())
}

// keptRenders holds the regions, and the rows of a few pages.
const keptRenders = 256

type rendered struct {
	data any
	html template.HTML
}

// renders has what each template last made of each subject.
var renders = struct {
	sync.Mutex
	last map[[2]string]rendered
}{last: map[[2]string]rendered{}}

// rerender is render for data that never changes, and that is likely to come again
// for the same subject. A template costs far more than the comparison.
func rerender(name, subject string, data any) template.HTML {
	key := [2]string{name, subject}
	renders.Lock()
	last, known := renders.last[key]
	renders.Unlock()
	if known && reflect.DeepEqual(last.data, data) {
		return last.html
	}
	html := render(name, data)
	renders.Lock()
	defer renders.Unlock()
	if len(renders.last) >= keptRenders {
		clear(renders.last)
	}
	renders.last[key] = rendered{data, html}
	return html
}

func writePage(w http.ResponseWriter, status int, name string, data any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = templates().ExecuteTemplate(w, name, data) // the browser has left
}
