package controlui

import (
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
)

// language is what the highlighter knows of a family of languages. Package
// chroma/lexers knows more, but importing it costs every command 7 ms at start.
type language struct {
	// names are the fences' languages and the files' extensions.
	names, keywords string
	// comments, quotes and labels are patterns. Their closing marks are
	// optional, so that one that is never closed is not searched for twice.
	comments, quotes, labels string
}

const (
	slashComments = `//.*|/\*[\s\S]*?(?:\*/|\z)`
	hashComments  = `(?<!\S)#.*`
	doubleQuoted  = `"(?:\\.|[^"\\\n])*"?`
	quotedText    = doubleQuoted + `|(?<!\w)'(?:\\.|[^'\\\n])*'?|(?<=\b[bfru])'(?:\\.|[^'\\\n])*'?`
	character     = `'(?:\\[^'\n]{1,8}|\\'|[^'\\\n])'`
	tripleQuoted  = `"""[\s\S]*?(?:"""|\z)|'''[\s\S]*?(?:'''|\z)`
	backquoted    = "`[^`]*`?"
	called        = `[A-Za-z_]\w*!?(?=\()`
	control       = "if else for while do switch case default break continue return true false "
)

var languages = []language{
	{"go golang", control + "chan const defer fallthrough func go goto import interface iota map nil package range select struct type var",
		slashComments, doubleQuoted + "|" + character + "|" + backquoted, called},
	{"js jsx mjs cjs javascript ts tsx typescript", control + "as async await catch class const delete enum export extends finally from function " +
		"implements import in instanceof interface let new null of private public readonly static super this throw try type typeof undefined var void yield",
		slashComments, quotedText + "|" + backquoted, called},
	{"py pyi python python3", "False None True and as assert async await break class continue def del elif else except finally for from global if " +
		"import in is lambda nonlocal not or pass raise return self try while with yield", hashComments, tripleQuoted + "|" + quotedText, called},
	{"rs rust", control + "as async await const crate dyn enum fn impl in let loop match mod move mut pub ref self Self static struct trait type unsafe use where",
		slashComments, doubleQuoted + "|" + character, called},
	{"c h cc cpp hpp c++ cs csharp java kt kotlin scala swift dart zig proto protobuf", control + "abstract async auto await bool boolean catch char class " +
		"const define double enum extends extern final finally float fn fun func guard implements import include int interface let long message namespace new nil " +
		"null nullptr override package private protected public sizeof static string struct template this throw throws try typedef unsigned using val var virtual void",
		slashComments, tripleQuoted + "|" + quotedText, called},
	{"php", control + "array as catch class echo elseif extends fn foreach function namespace new null private protected public static throw try use",
		slashComments + "|" + hashComments, quotedText, called},
	{"rb ruby ex exs elixir", control + "begin class def defmodule defp elsif end ensure fn module nil raise require rescue self then unless until when yield",
		hashComments, quotedText, called},
	{"lua", control + "and elseif end function in local nil not or repeat then until", `--.*`, quotedText, called},
	{"sh bash zsh fish shell console ps1 powershell make makefile mk", "case do done elif else esac export fi for function if in local return then until while",
		hashComments, quotedText, `\$\{?\w+\}?`},
	{"dockerfile docker", "ADD ARG AS CMD COPY ENTRYPOINT ENV EXPOSE FROM LABEL RUN USER VOLUME WORKDIR", hashComments, quotedText, `\$\{?\w+\}?`},
	{"sql psql mysql sqlite", "(?i:add|alter|and|as|asc|begin|between|by|case|column|commit|create|default|delete|desc|distinct|drop|else|end|exists|from|group|" +
		"having|in|index|inner|insert|into|is|join|key|left|like|limit|not|null|on|or|order|primary|references|select|set|table|then|union|unique|update|values|when|where|with)",
		`--.*|/\*[\s\S]*?(?:\*/|\z)`, quotedText, called},
	{"json jsonc json5 jsonl", "true false null", slashComments, quotedText, `"[^"\n]{0,200}"(?=:)|\w+(?=:)`},
	{"yaml yml toml ini env tf hcl", "true false null", hashComments, quotedText, `(?<![\w.-])[\w.-]+(?=:\s| ?=)|^\[.*\]`},
	{"css scss less", "important import media supports", `/\*[\s\S]*?(?:\*/|\z)`, quotedText, `(?<![\w-])[\w-]+(?=: )`},
	{"html htm xml svg vue svelte", "DOCTYPE", `<!--[\s\S]*?(?:-->|\z)`, `(?<==)(?:` + quotedText + ")", `</?[\w:-]+|/?>`},
}

// lexers compile their patterns when they are first used.
var lexers = sync.OnceValue(func() map[string]chroma.Lexer {
	byName := map[string]chroma.Lexer{}
	for _, l := range languages {
		lexer := chroma.MustNewLexer(&chroma.Config{}, func() chroma.Rules {
			return chroma.Rules{"root": {
				{Pattern: l.comments, Type: chroma.Comment},
				{Pattern: `(?:` + strings.ReplaceAll(l.keywords, " ", "|") + `)\b`, Type: chroma.Keyword},
				{Pattern: l.labels, Type: chroma.NameFunction},
				{Pattern: l.quotes, Type: chroma.String},
				{Pattern: `\d[\w.]*`, Type: chroma.Number},
				{Pattern: `\w+\s*|\s+|.`, Type: chroma.Text},
			}}
		})
		for name := range strings.FieldsSeq(l.names) {
			byName[name] = lexer
		}
	}
	return byName
})
