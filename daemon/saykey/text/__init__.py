"""What happens to recognised text before it is typed."""
