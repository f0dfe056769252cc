// Bench measures codexsup on the real Codex with a scripted model, and prints
// Markdown. It runs on Linux, from within the checkout.
//
//	go run ./internal/verify/bench                  time every feature through every interface
//	go run ./internal/verify/bench -openclaw DIR    and compare with OpenClaw's Gateway
//	go run ./internal/verify/bench -baseline PROGRAM
//	                                                and with an earlier codexsup, call by call
//	go run ./internal/verify/bench -prepare         only make the homes, which are kept
//	go run ./internal/verify/bench -search -threads 5000,50000
//	                                                hold search and the catalog's start to their targets
//	go run ./internal/verify/bench -load 20m        run `serve` under load and faults, then audit
//
// It exits with 1 if a step failed or the audit found a violation. A missed
// target is marked, and is no failure.
package main
