"""Bytes, wherever they lie. Nothing here knows a benchmark."""
