"""Results without rows: what passes the five-row rule, stored for a link, a report or slides."""
