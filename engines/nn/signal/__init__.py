"""Spectra and resampling, as the networks were trained with them."""
