"""What differs between two files of one kind, beyond noise."""
