"""The pure functions that decide which steps release 1's stages take. Frozen."""
