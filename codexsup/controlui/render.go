package controlui

import (
	"html/template"
	"net/http"
	"reflect"
	"strings"
	"sync"
)

var templates func() *template.Template

// The templates call rerender, which runs them, so no initializer can name both.
func init() {
	templates = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("").Funcs(templateFuncs).Funcs(template.FuncMap{"rerender": rerender}).ParseFS(files, "templates/*.html"))
	})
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
