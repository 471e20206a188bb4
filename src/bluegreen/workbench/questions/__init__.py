"""What the page may ask. Each answer is plain data, with its words in both languages."""
