"""Each result in a plain sentence, with users' text marked."""
