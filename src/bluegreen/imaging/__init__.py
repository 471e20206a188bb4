"""Filters, gradients, superpixels and the ant-colony cut."""
