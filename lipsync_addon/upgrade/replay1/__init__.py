"""What release 1.0 made of a take, frozen. It must stay exact, so it shares no code with today's bake."""
