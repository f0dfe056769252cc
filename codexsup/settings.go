package codexsup

// Settings returns the settings in force. Do not change their slices or maps.
func (s *Supervisor) Settings() Settings { return s.homes.Current().Settings }

// Configure puts new settings in force. What they forbid is refused from the
// next native write on; running turns finish on the connection that they have.
// Settings with a mistake change nothing.
func (s *Supervisor) Configure(settings Settings) error {
	if err := s.caller.Require(ScopeAdmin); err != nil {
		return err
	}
	return s.homes.Configure(settings)
}
