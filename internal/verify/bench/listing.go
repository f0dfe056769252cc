package main

import (
	"errors"
	"fmt"

	"github.com/codexsup/go-sdk/internal/jsonx"
)

var errNoHost = errors.New("no host was listed")

// pageIn reads the first host of what `sessions` prints, or of a Gateway's
// reply to OpenClaw's list. Decoding its rows would take a third of a warm
// page's time, and that is no part of either server.
func pageIn(listing jsonx.Raw) (page, error) {
	s := jsonx.Scan(listing)
	for name := range s.Members() {
		if name := string(name); name == "catalogs" {
			for range s.Elements() {
				return pageIn(s.Rest())
			}
		} else if name == "hosts" {
			for range s.Elements() {
				return readHost(s)
			}
		}
	}
	return page{}, errors.Join(errNoHost, s.Err())
}

func readHost(s *jsonx.Scanner) (p page, err error) {
	for name := range s.Members() {
		switch string(name) {
		case "nextCursor":
			p.next = s.Text()
		case "error":
			if s.Peek() == '{' {
				err = fmt.Errorf("the host failed: %s", s.Raw())
			}
		case "sessions":
			for range s.Elements() {
				for name := range s.Members() {
					if string(name) == "threadId" {
						p.ids = append(p.ids, s.Text())
					}
				}
			}
		}
	}
	return p, errors.Join(err, s.Err())
}
