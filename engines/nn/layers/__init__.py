"""Matrix products, norms, attention, convolutions and transformers, each written once for every back end."""
