"""Ports to start from, written from the table: the protocol, and a stub for each operation."""
