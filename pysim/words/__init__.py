"""What is known of words: thesauri, vectors and IDF."""
