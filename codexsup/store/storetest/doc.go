// Package storetest checks that a store keeps the promises of [store.Store].
//
// It works within one process. What a store promises across processes and
// crashes is for its own tests to show.
package storetest
