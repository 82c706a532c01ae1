"""The three papers as one system: context evidence, pooled in SCRF regions, and (RF)² inference."""
