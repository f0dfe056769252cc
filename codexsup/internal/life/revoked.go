package life

import "github.com/codexsup/go-sdk/codexsup/api"

// Revoked is closed once the caller has lost its rights, and nil if it never can.
func Revoked(caller api.Caller) <-chan struct{} {
	if caller.Authority == nil {
		return nil
	}
	return caller.Authority.Done()
}
