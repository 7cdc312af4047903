"""Adapts the models to a site: Wang and Lee's third requirement."""
