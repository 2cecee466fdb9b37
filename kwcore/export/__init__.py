"""Reports, tables and formulas for use outside the dashboard."""
