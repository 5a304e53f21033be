"""The HTTP protocols of AWS, driven by its own service models."""
