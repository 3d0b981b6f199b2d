"""The report: one answer and a small table, then the rest, as a page or as figures."""
