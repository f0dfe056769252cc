// Package postgres is a store that several machines may share, in PostgreSQL 14
// or newer. Its tables are named codexsup_*, and lie in the connection's first schema.
//
// An owner is an advisory lock, so the URL must lead to the server itself or to
// a pooler that keeps sessions. Over a network, an owner can be lost while its
// process lives: all of a process's owners die when its link is cut for a few
// seconds, or when it cannot learn the outcome of a commit. [Store.Alive] then
// says so of them, in that process too. The store reconnects by itself.
package postgres
