package controlui

import (
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"path"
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

// scriptPreloads lets a browser fetch every script at once, and not import by import.
var scriptPreloads = sync.OnceValue(func() template.HTML {
	scripts, _ := fs.Glob(files, "assets/*.js")
	var links strings.Builder
	for _, script := range scripts {
		links.WriteString(`<link rel="modulepreload" href="` + assetAddress(path.Base(script)) + `">`)
	}
	return template.HTML(links.String())
})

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
