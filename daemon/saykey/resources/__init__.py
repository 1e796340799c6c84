"""Who computes when, on what hardware, and when it all sleeps."""
