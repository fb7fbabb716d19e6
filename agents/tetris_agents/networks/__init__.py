"""Trained networks, played with NumPy alone."""

from tetris_agents.networks.agents import network_agent

__all__ = ["network_agent"]
