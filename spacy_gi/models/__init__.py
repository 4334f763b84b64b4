"""One file per model, in folders by what they induce."""
