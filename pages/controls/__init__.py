"""Groups of widgets that gather input."""
