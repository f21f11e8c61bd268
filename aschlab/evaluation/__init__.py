"""Takes a trial's measures, and analyzes and checks a run's tables."""
