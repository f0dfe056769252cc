package words

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

const (
	// snippetSize is about how many bytes a snippet has.
	snippetSize = 200
	// lead is how many of them come before a matched word, so that it shows on a narrow screen.
	lead         = 40
	maxFragments = 3
	ellipsis     = "…"
)

func (m *matching) snippet() (line string, marks []Span) {
	var out []byte
	write := func(from, to int) {
		for _, r := range string(m.text[from:to]) {
			if !unicode.IsSpace(r) && !unicode.IsControl(r) {
				out = utf8.AppendRune(out, r)
			} else if len(out) > 0 && out[len(out)-1] != ' ' {
				out = append(out, ' ')
			}
		}
	}
	at := 0
	for _, fragment := range m.fragments() {
		if len(bytes.TrimSpace(m.text[at:fragment.Start])) > 0 {
			out = append(out, ellipsis...)
		}
		at = fragment.Start
		for _, p := range m.places {
			end := min(p.End, fragment.End)
			if p.Start < fragment.Start || p.Start >= end || end <= at {
				continue
			}
			write(at, max(at, p.Start))
			if len(marks) == 0 || marks[len(marks)-1].End < len(out) {
				marks = append(marks, Span{Start: len(out)})
			}
			write(max(at, p.Start), end)
			at, marks[len(marks)-1].End = end, len(bytes.TrimRight(out, " "))
		}
		write(at, fragment.End)
		at = fragment.End
	}
	out = bytes.TrimRight(out, " ")
	if len(bytes.TrimSpace(m.text[at:])) > 0 {
		out = append(out, ellipsis...)
	}
	return string(out), marks
}

// fragments returns the pieces of the text to show: one, if the words are near together.
func (m *matching) fragments() (fragments []Span) {
	size := snippetSize
	if m.closest[len(m.closest)-1].End-m.closest[0].Start > snippetSize-lead {
		size = 2 * lead
	}
	for _, p := range m.closest {
		start := m.cutNear(max(0, p.Start-min(lead, size/3)), p.Start)
		end := m.cutNear(min(len(m.text), max(start+size, min(p.End, start+2*snippetSize))), min(p.End, start+2*snippetSize))
		switch last := len(fragments) - 1; {
		case last >= 0 && p.End <= fragments[last].End:
		case last >= 0 && start <= fragments[last].End && end-fragments[last].Start <= 2*snippetSize:
			fragments[last].End = max(end, fragments[last].End)
		case last < 0 || len(fragments) < maxFragments && start > fragments[last].End:
			fragments = append(fragments, Span{start, end})
		}
	}
	return fragments
}

// cutNear moves a cut toward limit, to a space if one is near, and else to the start of a character.
func (m *matching) cutNear(at, limit int) int {
	const reach = 16
	if at == 0 || at == len(m.text) {
		return at
	}
	step := 1
	if limit < at {
		step = -1
	}
	for i, tried := at, 0; i != limit && tried < reach; i, tried = i+step, tried+1 {
		if m.text[i] <= ' ' {
			return i + max(step, 0)
		}
	}
	for at > 0 && !utf8.RuneStart(m.text[at]) {
		at--
	}
	return at
}
