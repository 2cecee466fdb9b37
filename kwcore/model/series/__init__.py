"""Decision functions that are a kernel summed over vectors, and written out as the kernel's series."""
