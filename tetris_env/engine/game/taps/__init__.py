"""Moves under `tap_frames`: those that presses of one frame, so many frames apart, reach while time runs.

They are among the moves that keys reach with time standing still, so `narrowing` cuts that list down. It asks
`search`, which plays the engine's own frames, or for the simplest rules `sweep`, which is far quicker.
"""
