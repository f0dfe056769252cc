package controlui

import (
	"fmt"
	"html/template"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/textx"
)

var templateFuncs = template.FuncMap{
	"asset": assetAddress, "address": address, "chatAddress": chatAddress, "threadAddress": threadAddress,
	"row": rowOf, "chatTitle": chatTitle, "short": codexsup.ShortID,
	"markdown": markdown, "diff": colourDiff, "exact": textx.Exact,
	"age": age, "count": count, "size": size, "folder": folder, "sentence": sentence, "quoted": quoted,
}

var assetVersion = sync.OnceValue(func() string {
	style, _ := files.ReadFile("assets/ui.css")
	script, _ := files.ReadFile("assets/ui.js")
	return digest(string(style) + string(script))[:12]
})

func assetAddress(name string) string { return address(name, "v", assetVersion()) }

func age(t time.Time) string {
	const day = 24 * time.Hour
	switch since := time.Since(t); {
	case t.Unix() == 0:
		return ""
	case since < time.Minute:
		return "now"
	case since < time.Hour:
		return fmt.Sprint(int(since.Minutes()), "m")
	case since < day:
		return fmt.Sprint(int(since.Hours()), "h")
	case since < 30*day:
		return fmt.Sprint(int(since/day), "d")
	}
	return t.Format("Jan 2006")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func size(bytes int) string {
	if bytes < 1e6 {
		return fmt.Sprint(bytes/1e3, " kB")
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

// folder is a path's last part. The path may be another system's.
func folder(path string) string {
	if trimmed := strings.TrimRight(path, `/\`); trimmed != "" {
		return trimmed[strings.LastIndexAny(trimmed, `/\`)+1:]
	}
	return path
}

// sentence gives an error's message a capital and a full stop.
func sentence(message string) string {
	first, width := utf8.DecodeRuneInString(message)
	if message == "" {
		return ""
	}
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(message[width:], ".") + "."
}

var backticked = regexp.MustCompile("`([^`]+)`")

// quoted sets the commands that an error's message names as code.
func quoted(message string) template.HTML {
	return template.HTML(backticked.ReplaceAllString(template.HTMLEscapeString(message), "<code>$1</code>"))
}
