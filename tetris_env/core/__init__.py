"""What the interfaces share: checked access to the engine's arrays and kernels."""
