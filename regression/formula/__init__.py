"""R's model formulas: text -> syntax tree -> terms -> values. Nothing is ever run as Python."""
