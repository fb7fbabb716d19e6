"""Digging through rising garbage on 20 columns: a network that rates drops, and its training games."""
