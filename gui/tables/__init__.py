"""Table views. They take values and emit signals, and never see the Document."""
