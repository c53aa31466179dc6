"""What passes between agents: sound, sight of one another, and the game master."""
