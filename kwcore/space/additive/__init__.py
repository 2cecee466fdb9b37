"""The additive kernel on bare arrays: its bases, its feature map, and its functions as lookup tables."""
