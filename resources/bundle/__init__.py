"""The recipe for a folder that runs without Python."""
