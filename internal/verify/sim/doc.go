// Package sim runs the real Supervisor against a simulated Codex, store and
// node, in virtual time, with every choice made by one seeded source.
//
// In half of the runs the hosts share one App Server with a terminal, whose
// turns they join. In the others each host has Codex processes of its own.
//
// The simulated Codex is only for this. It passes the same contract tests as
// the real one, and writes just enough of a home for the rollout reader and the
// lock watcher to work unchanged.
package sim
