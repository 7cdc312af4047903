"""Lists of wanted plates: reading their files, keeping them fresh, and matching reads against them."""
