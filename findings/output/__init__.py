"""Findings as sentences, tables, figures and files."""
