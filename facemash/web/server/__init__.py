"""What `facemash serve` puts in front of the app: granian's processes, and a gateway in each."""
