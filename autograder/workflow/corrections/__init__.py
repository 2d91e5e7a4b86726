"""Changes one student's result: a score, a hold, or the attempt that counts."""
