package textx

import "strings"

// ShellWord quotes a text, unless a POSIX shell already takes it as one plain word.
func ShellWord(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:@%+,="
	// zsh takes a leading = for the path of a command.
	if text != "" && text[0] != '=' && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
