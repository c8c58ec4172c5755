"""Reading and writing: cases, images, tables, models and packaged assets."""
