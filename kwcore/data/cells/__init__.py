"""From what was typed in a cell to numbers, dates and levels."""
