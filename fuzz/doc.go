// Package fuzz holds the fuzz targets for everything that parses outside input.
// A plain test run replays their seeds; to search further, name one target:
//
//	go test ./fuzz -run '^$' -fuzz '^FuzzRolloutLine$' -fuzztime 1m
package fuzz
