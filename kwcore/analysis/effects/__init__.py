"""What columns do to a prediction: dependence, strengths and Shapley values."""
