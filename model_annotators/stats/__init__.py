"""How a model compares with people. It knows nothing of the database, and an undefined figure is NaN."""
