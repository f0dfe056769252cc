package main

import (
	"crypto/sha256"
	"fmt"

	"github.com/codexsup/go-sdk/codexsup/config"
)

// settingsDigest is the same for two sets of settings that allow the same. It
// leaves out what follows from secrets, which another shell may not have.
func settingsDigest(cfg config.Config) string {
	s := cfg.Settings
	s.AppServer.AuthToken, s.AppServer.Headers, s.AppServer.ClearEnv = "", nil, nil
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v %q", s, cfg.StoreURL)))
}

// agreesWith reports whether serve would keep to this command's own settings,
// from its file and its environment. A command that has none takes the serve's.
func (a *app) agreesWith(serve beacon, here locations) bool {
	none := settingsDigest(config.Config{})
	own, err := config.Load(here.config)
	if err != nil {
		// The serve keeps the last good settings of a file that it follows.
		own, err = config.FromEnvironment()
		return err == nil && samePath(serve.Config, here.config) && settingsDigest(own) == none
	}
	digest := settingsDigest(own)
	return digest == serve.Settings || digest == none && a.Config == ""
}
