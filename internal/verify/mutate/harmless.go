package main

// harmless gives, for each mutant that may survive, the reason why no test
// should tell it from the real code. These still count as not caught.
var harmless = map[string]string{
	"driver/nodeturn.go:lostOnNode:fdf2ce": "It only writes a line to the log. The caller is told that the turn is uncertain either way.",
}
