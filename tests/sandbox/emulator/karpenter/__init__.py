"""A stand-in for Karpenter, and for the copy of it that EKS runs in Auto Mode."""
