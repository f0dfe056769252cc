package controlui

import (
	"fmt"
	"html/template"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/codexsup/go-sdk/codexsup"
	"github.com/codexsup/go-sdk/internal/textx"
)

var templateFuncs = template.FuncMap{
	"asset": assetAddress, "scriptPreloads": scriptPreloads, "address": address, "chatAddress": chatAddress, "threadAddress": threadAddress,
	"row": rowOf, "short": codexsup.ShortID,
	"markdown": markdown, "moment": time.UnixMilli, "digest": digest, "exact": textx.Exact,
	"count": count, "size": size, "folder": folder, "sentence": sentence, "quoted": quoted, "plain": plain, "onNode": onNode, "tokens": tokens, "rights": rights, "spaced": spaced,
	"continueFull": func() codexsup.Mode { return codexsup.ContinueFull }, "continueInPlace": func() codexsup.Mode { return codexsup.ContinueInPlace },
	"shellWord": shellWord, "granted": granted, "kindsOf": kindsOf, "joinCommand": joinCommand,
	"list": func(items ...string) []string { return items },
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

// plain is quoted for where there can be no markup.
func plain(message string) string { return backticked.ReplaceAllString(message, "$1") }

var markdownMarks = regexp.MustCompile("```\\w*|`|\\*\\*")

// unmarked is a piece of a reply without the marks for code and bold, for where it is shown in one line.
func unmarked(reply string) string { return markdownMarks.ReplaceAllString(reply, "") }

var bareWord = regexp.MustCompile(`^\w[-\w]*$`)

// shellWord keeps a text that another machine chose from being more than one word of a command.
func shellWord(text string) string {
	if bareWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

var wordStart = regexp.MustCompile(`[A-Z]`)

// spaced makes words of one of the protocol's names, such as "imageView".
func spaced(name string) string {
	return strings.TrimSuffix(sentence(strings.ToLower(wordStart.ReplaceAllString(name, " $0"))), ".")
}

// paragraphs joins the texts that are not empty.
func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}
