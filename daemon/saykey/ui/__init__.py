"""What people see and hear. It only subscribes to events."""
