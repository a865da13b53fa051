"""Turns written forms, such as "$5", into the ways that they may be spoken."""
