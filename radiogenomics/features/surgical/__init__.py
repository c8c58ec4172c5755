"""What surgical planning studies report about a tumour: its size, and what it is near."""
