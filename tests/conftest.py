"""Hypothesis is seeded and quick by default; `--hypothesis-profile=deep` searches harder."""

import signal

from hypothesis import HealthCheck, Phase, settings

patient = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=30, derandomize=True, **patient)
settings.register_profile("deep", max_examples=1000, **patient)
# The mutation benchmark asks only whether a test fails, and not for the smallest example.
settings.register_profile(
    "unshrunk", settings.get_profile("quick"), phases=[Phase.explicit, Phase.generate]
)
settings.load_profile("quick")

# A shell's background job ignores Ctrl-C, and the commands that the tests interrupt would too.
signal.signal(signal.SIGINT, signal.default_int_handler)
