"""One line of the accuracy report."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Figure:
    """A measured value, the bound it must keep, and what other methods get on the same data."""

    case: str
    name: str
    value: float
    # Printed after each number: "", "%", " s" or " of 24".
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None
    baselines: dict[str, float] = field(default_factory=dict)

    def holds(self) -> bool:
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )
