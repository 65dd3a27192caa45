"""Language models as annotators: their labels, and how far those can be trusted."""
