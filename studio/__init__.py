"""What spans apps: planning a round, the dashboard, and the pages of rounds and corpora."""
