"""Each finder proposes fields; `extraction.fields` chooses among them."""
