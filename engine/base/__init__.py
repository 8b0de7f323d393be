"""What every layer of the engine shares: errors, notices, progress, threads and wording."""
