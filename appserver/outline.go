package appserver

const (
	outlineText  = 4 << 10
	outlineLimit = 1 << 20
)

// outline shrinks a JSON document as it streams by: arrays are emptied and
// strings are cut. A prefix would not do, because Codex puts a turn's status
// after its items, and an item's thread after the item.
type outline struct {
	data    []byte
	arrays  int  // how many arrays are open
	inText  bool // inside a string
	textLen int
	escaped bool // the last byte began an escape
	digits  int  // hex digits still due in a \u escape
}

func (o *outline) add(part []byte) {
	for _, c := range part {
		var keep bool
		if o.inText {
			keep = o.textByte(c) && o.arrays == 0
		} else {
			keep = o.structureByte(c)
		}
		if keep && len(o.data) < outlineLimit {
			o.data = append(o.data, c)
		}
	}
}

func (o *outline) structureByte(c byte) (keep bool) {
	switch c {
	case '"':
		o.inText, o.textLen = true, 0
	case '[':
		o.arrays++
		return o.arrays == 1
	case ']':
		o.arrays--
	}
	return o.arrays == 0
}

// textByte counts a whole escape or character as one, so that none is cut in two.
func (o *outline) textByte(c byte) (keep bool) {
	switch {
	case o.escaped:
		o.escaped = false
		if c == 'u' {
			o.digits = 4
		}
	case c == '"':
		o.inText, o.digits = false, 0
		return true
	case o.digits > 0:
		o.digits--
	case c&0xC0 != 0x80:
		o.escaped = c == '\\'
		o.textLen++
	}
	return o.textLen <= outlineText
}
