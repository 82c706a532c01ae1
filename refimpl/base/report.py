"""What training chose, and how well that did on pixels that it had not seen."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class TrainingReport:
    """`choices` has the parameters that were measured or set. `jaccard` is by class id.

    >>> print(TrainingReport({"scale": "native", "mirror": True}, {0: 0.97, 5: 0.5}))
    choices: scale native, mirror yes
    held-out Jaccard:
      0  0.970
      5  0.500
    """

    choices: dict[str, Any]
    jaccard: dict[int, float]  # empty for a method that holds nothing out; NaN if none could be

    def text(self, names: Mapping[int, str]) -> str:
        """The report in a few lines, with these names for the classes."""
        choices = (f"{name} {_spelled(value)}" for name, value in self.choices.items())
        lines = [f"choices: {', '.join(choices)}"]
        if self.jaccard:
            width = max(len(names[label]) for label in self.jaccard)
            lines.append("held-out Jaccard:")
            for label, value in self.jaccard.items():
                shown = f"{value:.3f}" if value >= 0 else "too few labels to hold any out"
                lines.append(f"  {names[label]:<{width}}  {shown}")
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.text({label: str(label) for label in self.jaccard})


def _spelled(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_spelled, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else f"{value:.3g}"
