"""Pictures as a kind of data: their format, drawings, image files and downloads."""
