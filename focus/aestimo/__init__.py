"""Which training inputs matter for profile-guided builds, after Paul Berube's Aestimo (2006)."""
