// Package config reads a configuration file into [codexsup.Settings], follows
// its edits, and migrates it.
//
// The file is JSON5 in the shape of OpenClaw's openclaw.json, and keys that
// belong to other programs are left alone. Only [Edit.Apply] writes.
package config
