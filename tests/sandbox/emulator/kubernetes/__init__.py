"""Real Kubernetes control planes, and stand-ins for what would run on nodes."""
