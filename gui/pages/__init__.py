"""The pages. Each reads the Document and edits it; none imports another."""

PAGES = ("Data", "Explore", "Model", "Training", "Evaluate", "Diagnose", "Predict")
