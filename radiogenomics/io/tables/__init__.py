"""Tables as people save them, and as we write them."""
