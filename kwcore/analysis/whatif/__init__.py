"""What a model gives for changed rows: profiles, the best settings, and the smallest change."""
