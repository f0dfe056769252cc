package jsonx

// Find moves to the value of the object's member of that name, and reports
// whether there is one. It reads no further, so the object may be cut short after it.
func (s *Scanner) Find(member string) bool {
	for name := range s.Members() {
		if string(name) == member {
			return true
		}
	}
	return false
}

// Member returns a member of an object, or nil.
func Member(object []byte, name string) Raw {
	if s := Scan(object); s.Find(name) {
		return s.Raw()
	}
	return nil
}

// MemberText returns a member of an object if it is a string, or else "".
func MemberText(object []byte, name string) string {
	if s := Scan(object); s.Find(name) {
		return s.Text()
	}
	return ""
}
