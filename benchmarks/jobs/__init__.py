"""Whole jobs, timed as users run them. Also the fault run and the soak."""
