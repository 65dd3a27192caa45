"""The sample study of `hatan demo`."""
