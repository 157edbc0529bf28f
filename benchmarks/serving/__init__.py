"""What a running site costs and bears. Linux only: processor time is read from /proc."""
