"""From images and samples to land-cover maps, their accuracy and their change."""
