"""Every change that importing, exporting and releasing make, for the commands, the pages and the REST API alike."""
