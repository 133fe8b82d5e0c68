"""Small-RNA reads as evidence: where they lie, how they pile up, and what that is worth."""
