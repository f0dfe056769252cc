// Package catalog lists the threads of one Codex home: page by page from the
// App Server with a [Pager], or from memory with an [Index].
//
// Every row comes from Codex, in this run or in one that kept its rows. The
// home's files are only hints about what to ask it. The package writes nothing
// to a home, and serves display: no gate may rest on it.
package catalog
