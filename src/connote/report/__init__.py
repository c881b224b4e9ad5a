"""Plots, publication tables and pages."""
