"""Other decoders' interfaces, over this one's search."""
