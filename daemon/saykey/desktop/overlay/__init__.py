"""Shows a picture above all windows. Only the overlay's own process imports this."""
