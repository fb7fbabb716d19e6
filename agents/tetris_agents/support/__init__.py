"""Small tools that several kinds of agent, or both evaluation and training, use."""
