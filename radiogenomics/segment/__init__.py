"""Brain extraction and tumour segmentation."""
