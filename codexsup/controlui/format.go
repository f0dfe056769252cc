package controlui

import (
	"fmt"
	"html/template"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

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

// plain is quoted for where there can be no markup.
func plain(message string) string { return backticked.ReplaceAllString(message, "$1") }

var markdownMarks = regexp.MustCompile("```\\w*|`|\\*\\*")

// unmarked is a piece of a reply without the marks for code and bold, for where it is shown in one line.
func unmarked(reply string) string { return markdownMarks.ReplaceAllString(reply, "") }

var wordStart = regexp.MustCompile(`[A-Z]`)

// spaced makes words of one of the protocol's names, such as "imageView".
func spaced(name string) string {
	return strings.TrimSuffix(sentence(strings.ToLower(wordStart.ReplaceAllString(name, " $0"))), ".")
}

// paragraphs joins the texts that are not empty.
func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}
