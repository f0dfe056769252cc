package appserver

import "bytes"

// previewStart cannot occur inside a JSON string, where its quotes would be escaped.
const previewStart = `"preview":"`

// previewFilter replaces the text of each preview with one byte as a list
// streams by. A preview is a whole first prompt, so a page of them can be far
// over the frame bound while its rows are tiny. One that straddles two parts
// is found too.
type previewFilter struct {
	matched   int // bytes of previewStart at the end of the last part
	inPreview bool
	marked    bool // the preview's one byte is written
	escaped   bool
}

// filter rewrites part in place.
func (f *previewFilter) filter(part []byte) []byte {
	out := part[:0]
	for len(part) > 0 {
		if !f.inPreview {
			n := f.findStart(part)
			out, part = append(out, part[:n]...), part[n:]
			continue
		}
		n := f.findEnd(part)
		if n > 0 && !f.marked {
			out, f.marked = append(out, '.'), true
		}
		part = part[n:]
	}
	return out
}

// findStart returns how much of part comes before a preview's text.
func (f *previewFilter) findStart(part []byte) int {
	n := -1
	if rest := previewStart[f.matched:]; f.matched > 0 && bytes.HasPrefix(part, []byte(rest)) {
		n = len(rest)
	} else if at := bytes.Index(part, []byte(previewStart)); at >= 0 {
		n = at + len(previewStart)
	}
	if n >= 0 {
		*f = previewFilter{inPreview: true}
		return n
	}
	f.matched = len(previewStart) - 1
	for !bytes.HasSuffix(part, []byte(previewStart[:f.matched])) {
		f.matched--
	}
	return len(part)
}

// findEnd returns how much of part is a preview's text.
func (f *previewFilter) findEnd(part []byte) int {
	for at := 0; at < len(part); at++ {
		n := bytes.IndexByte(part[at:], '"')
		if n < 0 {
			n = len(part) - at
		}
		run := part[at : at+n]
		slashes := len(run) - len(bytes.TrimRight(run, `\`))
		f.escaped = (slashes%2 == 1) != (f.escaped && slashes == len(run))
		if at += n; at == len(part) {
			break
		}
		if !f.escaped {
			f.inPreview = false
			return at
		}
		f.escaped = false
	}
	return len(part)
}
