"""What leaves the engine: tables for people, JSON, projects, scored files, formulas and reports."""
