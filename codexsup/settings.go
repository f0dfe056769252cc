package codexsup

// Settings returns the settings in force. Do not change their slices or maps. A
// caller without [ScopeAdmin] gets only the switches, and no address or secret.
func (s *Supervisor) Settings() Settings {
	settings := s.homes.Current().Settings
	if s.caller.Can(ScopeAdmin) {
		return settings
	}
	return Settings{
		CatalogDisabled: settings.CatalogDisabled, Supervision: settings.Supervision,
		AllowRawTranscripts: settings.AllowRawTranscripts, AllowWriteControls: settings.AllowWriteControls,
	}
}

// Configure puts new settings in force. What they forbid is refused from the
// next native write on; running turns finish on the connection that they have.
// Settings with a mistake change nothing.
func (s *Supervisor) Configure(settings Settings) error {
	if err := s.caller.Require(ScopeAdmin); err != nil {
		return err
	}
	return s.homes.Configure(settings)
}
