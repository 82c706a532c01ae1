"""How hard a check tries, and how long it waits."""

EXAMPLES = 100  # drawn inputs for each operation
TIMEOUT = 15.0  # seconds for a port to start, and for each answer
SHRINK_SECONDS = 3  # spent on making a failing input smaller
TIMED_RUNS = 3  # of each large case; the fastest counts, so a compiler's first run does not
MOST_HANGS = 2  # each costs a whole time-out, so after these the rest is skipped
