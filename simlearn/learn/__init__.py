"""From training rows to a predictor: landmarks, maps, learners, the vote, and the choice among methods."""
