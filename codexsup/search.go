package codexsup

// Searcher is the part of a [Service] that can search what was said, and counts the tokens used.
type Searcher interface{}

// searchState is what every view of one Supervisor shares for search.
type searchState struct{}

func (*searchState) open(*parts) {}

func (*searchState) close() {}
