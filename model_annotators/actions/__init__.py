"""Every change of a model annotator."""
