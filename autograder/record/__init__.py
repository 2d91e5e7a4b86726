"""What is kept: the gradebook, each submission's result, and where every student stands."""
