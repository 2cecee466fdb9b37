"""The views of the Interactions page."""
