"""Many samples at once: gene tables, frequencies, recurrent peaks and groups."""
