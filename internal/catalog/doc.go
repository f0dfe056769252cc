// Package catalog lists the threads of one Codex home: page by page from the
// App Server with a [Pager], or from memory with an [Index].
//
// Every row comes from Codex. The home's files are only hints about what to
// ask it. The package only reads, and serves display: no gate may rest on it.
package catalog
