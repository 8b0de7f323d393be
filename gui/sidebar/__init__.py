"""The sidebar: every choice that defines the model."""
