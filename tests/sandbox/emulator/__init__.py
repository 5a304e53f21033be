"""A strict local stand-in for the parts of AWS that an EKS cluster needs."""
