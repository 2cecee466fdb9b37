"""Results and sentences that several views need."""
