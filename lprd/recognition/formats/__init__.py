"""Plate formats: which texts are likely in a region, and what a reader's slots most probably say."""

from lprd.recognition.formats.prior import PlateFormats, region_codes

__all__ = ["PlateFormats", "region_codes"]
