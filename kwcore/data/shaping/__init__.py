"""Steps that make, rename and filter columns and rows."""
