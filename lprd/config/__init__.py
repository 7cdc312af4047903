"""The configuration file: one module a section, composed in `root` and read by `loader`."""
