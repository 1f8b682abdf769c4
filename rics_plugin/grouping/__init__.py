"""Works out which shots are copies, versions or takes of each other, and which form sets."""
