"""Another file's columns and labels against a model's."""
