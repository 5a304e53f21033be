"""EKS: clusters and all that hangs from them."""
