"""Topics and links per window: Castano, Ferrara and Montanelli, "Exploratory analysis of textual data streams"."""
