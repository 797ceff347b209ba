"""Both games in plain, slow Python that shares no code with the engine. Cards are text."""
