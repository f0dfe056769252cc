package nodecmd

import (
	"bytes"
	"cmp"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

// pageScanner reads a [ThreadPage] in one pass, since reading its rows by
// reflection would be most of what listing a fleet costs. A test holds it to
// the tags.
type pageScanner struct {
	*jsonx.Scanner
	err error
}

func (p *ThreadPage) decode(data []byte) error {
	if len(data) > maxThreadPage {
		return invalid("it is larger than %d rows can be", MaxRows)
	}
	const smallRow = 200 // bytes
	s := pageScanner{Scanner: jsonx.Scan(data)}
	for name := range s.Members() {
		switch string(name) {
		case "sessions":
			if p.Sessions != nil || s.Peek() != '[' {
				return invalid("sessions is not one list")
			}
			p.Sessions = s.rows(make([]Row, 0, min(len(data)/smallRow, MaxRows)))
		case "nextCursor":
			p.NextCursor = s.text(name, "")
		case "sourceHomeId":
			p.SourceHomeID = s.text(name, "")
		case "canContinueCodex":
			s.err = jsonx.Unmarshal(s.Raw(), &p.CanContinue)
		default:
			s.skip(name)
		}
		if s.err != nil {
			return s.err
		}
	}
	if len(s.Rest()) > 0 || p.Sessions == nil {
		return invalid("it is not one object with sessions")
	}
	return s.Err()
}

func (s *pageScanner) rows(rows []Row) []Row {
	var last Row
	for range s.Elements() {
		if len(rows) == MaxRows {
			s.err = invalid("sessions has over %d entries", MaxRows)
		} else if s.row(&last); last.Archived {
			s.err = cmp.Or(s.err, invalid("a row does not say that it is unarchived"))
		}
		if s.err != nil {
			return nil
		}
		rows = append(rows, last)
	}
	return rows
}

// row replaces the row before, and shares the texts that are the same in both.
func (s *pageScanner) row(r *Row) {
	last := *r
	*r = Row{Archived: true}
	for name := range s.Members() {
		switch string(name) {
		case "threadId":
			r.ThreadID = s.text(name, "")
		case "status":
			r.Status = s.text(name, last.Status)
		case "activeFlags":
			r.ActiveFlags = s.flags(name)
		case "archived":
			r.Archived = string(s.Raw()) != "false"
		case "name":
			r.Name = s.text(name, "")
		case "cwd":
			r.Cwd = s.text(name, last.Cwd)
		case "source":
			r.Source = s.text(name, last.Source)
		case "modelProvider":
			r.ModelProvider = s.text(name, last.ModelProvider)
		case "cliVersion":
			r.CLIVersion = s.text(name, last.CLIVersion)
		case "gitBranch":
			r.GitBranch = s.text(name, last.GitBranch)
		case "createdAt":
			r.CreatedAt = s.seconds(name)
		case "updatedAt":
			r.UpdatedAt = s.seconds(name)
		case "recencyAt":
			r.RecencyAt = s.seconds(name)
		case "activity":
			r.Activity = s.text(name, last.Activity)
		case "heldBy":
			s.err = jsonx.Unmarshal(s.Raw(), &r.HeldBy)
		default:
			s.skip(name)
		}
		if s.err != nil {
			return
		}
	}
}

func (s *pageScanner) flags(name []byte) (flags []string) {
	if s.Peek() != '[' {
		s.null(name)
		return nil
	}
	for range s.Elements() {
		if flags = append(flags, s.text(name, "")); len(flags) > maxFlags {
			s.err = errTooManyFlags()
			break
		}
	}
	return flags
}

func (s *pageScanner) text(name []byte, likely string) string {
	if s.Peek() != '"' {
		s.null(name)
		return ""
	}
	var text string
	// A bad escape would cut the text short.
	if raw := s.Span(func() { text = s.TextLike(likely) }); len(text) != len(raw)-len(`""`) {
		s.validate(name, raw)
	}
	return text
}

func (s *pageScanner) seconds(name []byte) Seconds {
	raw := s.Raw()
	seconds := secondsOf(raw)
	if seconds == 0 {
		s.validate(name, raw)
	}
	return seconds
}

func (s *pageScanner) validate(name []byte, value jsonx.Raw) {
	if err := jsonx.Unmarshal(value, new(jsonx.Raw)); err != nil {
		s.err = invalid("%.40q is not JSON", name)
	}
}

// null reads the one value that may stand in for that of any member.
func (s *pageScanner) null(name []byte) {
	if string(s.Raw()) != "null" {
		s.err = invalid("%.40q has the wrong type", name)
	}
}

func (s *pageScanner) skip(name []byte) {
	if bytes.ContainsRune(name, '\\') {
		s.err = errEscapedName()
	} else if s.Peek() != '"' {
		s.validate(name, s.Raw())
	}
}
