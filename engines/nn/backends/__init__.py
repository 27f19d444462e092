"""What executes a model: numpy beside our kernels, torch, or ONNX Runtime."""
