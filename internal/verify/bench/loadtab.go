package main

import (
	"context"
	"fmt"
	"net/url"
)

// keepBrowsing is a tab of the web UI, which goes from page to page and hears each one's changes.
func (l *load) keepBrowsing(running context.Context) error {
	for running.Err() == nil {
		page, query := l.pickPage()
		if err := l.stayOn(running, page, query); err != nil && running.Err() == nil {
			return fmt.Errorf("a tab on ./%s?%s: %w", page, query.Encode(), err)
		}
	}
	return nil
}

func (l *load) pickPage() (page string, query url.Values) {
	switch l.below(8) {
	case 0:
		return "", url.Values{}
	case 1:
		return "", url.Values{"q": {l.words()}}
	case 2:
		return "thread", url.Values{"id": {l.threads[l.below(len(l.threads))].ID}}
	case 3:
		return []string{"usage", "nodes"}[l.below(2)], url.Values{}
	}
	return "chat", url.Values{"key": {l.senders[l.below(len(l.senders))].key}}
}

// stayOn fails if the server ends the page's socket. No fault of the load is a reason to.
func (l *load) stayOn(running context.Context, page string, query url.Values) error {
	if _, err := l.browser.fetch(running, page+"?"+query.Encode(), nil); err != nil {
		return err
	}
	query.Set("page", page)
	t, err := l.browser.open(running, query)
	if err != nil {
		return err
	}
	defer func() { _ = t.CloseNow() }()
	l.count("Pages opened in tabs")
	staying, leave := context.WithTimeout(running, l.about(l.period()/2))
	defer leave()
	for {
		if _, _, err := t.Read(staying); staying.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		l.count("Updates sent to tabs")
	}
}
