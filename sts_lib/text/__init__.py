"""From raw text to word ids: checking, normalising, tokens, stems, stop words, simplification."""
