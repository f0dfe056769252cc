// Package driver performs the effects of package model, and holds the text
// that the model only names. It is the only package that writes to Codex.
package driver
