"""What every format goes through once it is read: apparatus, chapters, tags, turns, omissions and scripts."""
