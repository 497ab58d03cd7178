"""Learns, from audio recorded with EMA or EPG, where the articulators can be."""
