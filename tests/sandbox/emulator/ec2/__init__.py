"""EC2: networks, images, launch templates and instances."""
