// Package relay fits a turn's events to a link that is bounded and can break:
// it shortens those that are too large, and drops those that come twice.
package relay
