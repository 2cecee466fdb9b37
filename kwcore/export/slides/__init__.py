"""The summary as a PowerPoint file."""
