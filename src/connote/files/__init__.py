"""Reading tables, and atomic, versioned saving."""
