"""Topics and links per window: Castano et al., "Exploratory analysis of textual data streams"."""
