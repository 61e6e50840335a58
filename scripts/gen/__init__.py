"""Turns an API's installed headers and its annotation file into a provider and a shim."""
