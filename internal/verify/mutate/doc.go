// Command mutate measures how many mechanical faults in package model and in
// the driver the tests notice. Run it from the module's root:
//
//	go run ./internal/verify/mutate
//	go run ./internal/verify/mutate -only 'send.go:sent:' -run TestScenarios
//
// A mutant negates one condition or drops one statement. A seeded sample of
// them is compiled in once, each behind a switch. One is caught when a test
// that passes unmutated fails or hangs with that mutant alone switched on.
//
// The command fails if under 90% are caught, or if a survivor is not in
// harmless.go.
package main
