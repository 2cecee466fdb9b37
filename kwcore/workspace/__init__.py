"""What the pages call: runs and who owns them, cached results, and the workers behind them."""
