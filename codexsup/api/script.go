package api

import (
	"regexp"
	"strings"
)

// shellWrapper matches the system's own shells alone. The model may name any
// program as its shell, and a person has to see that one.
var shellWrapper = regexp.MustCompile(`^(?:/usr|/usr/local|/opt/homebrew)?/bin/(?:ba|z|da)?sh -l?c `)

// Script returns a command as the model wrote it, without the call of the
// shell that Codex puts around it. Any other command comes back whole.
func Script(command string) string {
	wrapper := shellWrapper.FindString(command)
	if script, ok := unquote(command[len(wrapper):]); ok && wrapper != "" && script != "" {
		return script
	}
	return command
}

// unquote reads exactly one word of a POSIX shell.
func unquote(word string) (text string, ok bool) {
	var out strings.Builder
	var quote byte
	for i := 0; i < len(word); i++ {
		switch c := word[i]; {
		case c == quote && quote != 0:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote == 0 && strings.IndexByte(" \t\n", c) >= 0:
			return "", false
		case c == '\\' && i+1 < len(word) && (quote == 0 || quote == '"' && strings.IndexByte("\"\\$`", word[i+1]) >= 0):
			i++
			out.WriteByte(word[i])
		default:
			out.WriteByte(c)
		}
	}
	return out.String(), quote == 0
}
