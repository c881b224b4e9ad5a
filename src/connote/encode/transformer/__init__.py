"""A pretrained transformer as an encoder. PyTorch is imported only once a model is read."""
