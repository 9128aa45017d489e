"""What `report` returns."""

from __future__ import annotations

from typing import NamedTuple


class Route(NamedTuple):
    """The name of a layer's class, and the reason why it keeps PyG's own path, if it does."""

    layer: str
    reason: str | None

    @property
    def is_fused(self) -> bool:
        return self.reason is None


class Report(dict[str, Route]):
    """The route of each layer, by its name in `named_modules`."""

    def __repr__(self) -> str:
        rows = [(name or "(model)", *route) for name, route in self.items()]
        if not rows:
            return "no message passing layers"
        names, layers = max(len(row[0]) for row in rows), max(len(row[1]) for row in rows)
        return "\n".join(
            f"{name:{names}}  {layer:{layers}}  " + (f"PyG's path: {reason}" if reason else "fused")
            for name, layer, reason in rows
        )
