"""Builders of the kinds of chart that several views draw."""
