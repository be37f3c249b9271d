"""Results, and the Markdown that shows them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class ContestResult:
    name: str
    title: str
    rival: str
    seconds: dict[str, float]  # the median of "ours", "rival" and perhaps "limit" and "pgloader"
    ratios: list[float]  # one for each round
    target: float
    peak_mb: float
    memory_mb: int

    def cells(self) -> dict[str, str]:
        ratio = median(self.ratios)
        times = {role: f"{seconds * 1000:,.0f} ms" for role, seconds in self.seconds.items()}
        met = ratio >= self.target and self.peak_mb < self.memory_mb
        return {
            "Case": self.name, "Work": self.title, "pgchute": times["ours"],
            "Compared with": self.rival, "Its time": times["rival"],
            "Server's limit": times.get("limit", ""), "pgloader": times.get("pgloader", ""),
            "Ratio": f"{ratio:.2f}x", "Range": f"{min(self.ratios):.2f}-{max(self.ratios):.2f}",
            "Target": f"{self.target:.2f}x", "Peak memory": f"{self.peak_mb:.0f} MB",
            "Met": "yes" if met else "**no**",
        }


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    value: float
    unit: str
    target: float
    higher_is_better: bool = False

    def cells(self) -> dict[str, str]:
        met = self.value >= self.target if self.higher_is_better else self.value < self.target
        bound = "at least" if self.higher_is_better else "under"
        decimals = 0 if self.value >= 100 else 1 if self.value >= 10 else 2
        return {"Case": self.name, "Measure": self.title,
                "Result": f"{self.value:,.{decimals}f}{self.unit}",
                "Target": f"{bound} {self.target:,g}{self.unit}", "Met": "yes" if met else "**no**"}


Result = ContestResult | Figure


def table(rows: Sequence[dict[str, str]]) -> str:
    """Columns that are empty throughout are left out."""
    heads = [head for head in rows[0] if any(row[head] for row in rows)]
    lines = [heads, ["---"] * len(heads), *([row[head] for head in heads] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def markdown(results: Sequence[Result]) -> str:
    kinds = [[result.cells() for result in results if isinstance(result, kind)]
             for kind in (ContestResult, Figure)]
    return "\n".join(table(rows) for rows in kinds if rows)
