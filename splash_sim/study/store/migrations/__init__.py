"""Reading folders of earlier format versions. A folder is converted in memory, and never rewritten."""
