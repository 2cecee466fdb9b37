"""What each page shows, built from a run and its link. The report draws the same sections."""
