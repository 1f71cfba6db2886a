"""Static figures. Each `*_figure` function returns a matplotlib Figure, made without pyplot."""
