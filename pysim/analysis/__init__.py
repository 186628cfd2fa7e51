"""From raw text to words: folding, cutting, numerals, negation and the word lists."""
