package controlui

import (
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

//go:embed assets templates
var files embed.FS

var assetVersion = sync.OnceValue(func() string {
	var all strings.Builder
	names, _ := fs.Glob(files, "assets/*")
	for _, name := range names {
		content, _ := files.ReadFile(name)
		all.Write(content)
	}
	return digest(all.String())[:12]
})

// assetAddress has the version as a folder, which a script's imports inherit.
func assetAddress(name string) string { return "./" + assetVersion() + "/" + name }

func isAsset(name string) bool {
	_, err := fs.Stat(files, "assets/"+name)
	return err == nil
}

func serveAsset(w http.ResponseWriter, r *http.Request, name string) {
	w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	http.ServeFileFS(w, r, files, "assets/"+name)
}

// serveCountIcon draws the tab's icon, since the content policy lets no script make an image.
func serveCountIcon(w http.ResponseWriter, r *http.Request) {
	n, _ := strconv.Atoi(r.URL.Query().Get("n"))
	w.Header().Set("Content-Type", "image/svg+xml")
	_, _ = w.Write([]byte(render("count-icon", n))) // the browser has left
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(templateFuncs).ParseFS(files, "templates/*.html"))
})

// render runs a template. They are all embedded, so a failure is a defect here.
func render(name string, data any) template.HTML {
	var out strings.Builder
	if err := templates().ExecuteTemplate(&out, name, data); err != nil {
		return template.HTML(template.HTMLEscapeString(err.Error()))
	}
	return template.HTML(out.String())
}

func writePage(w http.ResponseWriter, status int, name string, data any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write([]byte(render(name, data))) // the browser has left
}
