// Package fleet reaches paired nodes as hosts: their lists, transcripts and
// changes. A node's own words never pass it unchecked.
package fleet
