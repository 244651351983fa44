#!/usr/bin/env python3
"""Writes seeded scenes of turned, overlapping furniture and partitions, all opaque and rigid.

Each seed gives clutter_SEED.yaml, and clutter_SEED.csv for `--pairs`: one source, and a line of
listeners that lies mostly in shadow. The solids of an even seed stand on a floor, and those of an
odd one float in free field.
"""

import argparse
import json
import math
from dataclasses import dataclass
from pathlib import Path
from random import Random

Point = tuple[float, ...]

LISTENERS = 12
LEAST_IN_SHADOW = 8
CLEARANCE_M = 0.15  # between any solid and the source or the listeners' line
SPREAD_M = 1.3  # of the solids' centres, to each side of the origin

# The least and the most depth, width and height, in metres.
PARTITION = ((0.04, 0.2), (1.0, 2.6), (1.3, 2.4))
CUPBOARD = ((0.35, 0.65), (0.6, 1.6), (1.4, 2.2))
COUCH = ((0.5, 1.0), (0.8, 2.0), (0.5, 1.1))
KINDS = (PARTITION, PARTITION, CUPBOARD, CUPBOARD, COUCH)


@dataclass(frozen=True)
class Box:
    low: Point
    high: Point
    yaw_deg: float = 0  # about its centre

    def holds(self, point: Point, margin: float = 0) -> bool:
        x, y, z = (p - (low + high) / 2 for p, low, high in zip(point, self.low, self.high))
        cos, sin = math.cos(math.radians(self.yaw_deg)), math.sin(math.radians(self.yaw_deg))
        local = (x * cos + y * sin, y * cos - x * sin, z)
        return all(
            abs(p) < (high - low) / 2 + margin for p, low, high in zip(local, self.low, self.high)
        )

    def as_solid(self, name: str) -> dict[str, object]:
        box = {"min": self.low, "max": self.high}
        return {"name": name, "material": "opaque", "box": box, "yaw_deg": self.yaw_deg}


FLOOR = Box((-50, -50, -0.3), (50, 50, 0))


def draw(random: Random, *ranges: tuple[float, float]) -> Point:
    """Only `random()` is promised to repeat in every version of Python."""
    return tuple(round(low + (high - low) * random.random(), 2) for low, high in ranges)


def draw_box(random: Random, floats: bool) -> Box:
    depth, width, height = draw(random, *KINDS[int(len(KINDS) * random.random())])
    spread = (-SPREAD_M, SPREAD_M)
    x, y, z, yaw_deg = draw(random, spread, spread, (-0.3, 0.5) if floats else (0, 0), (0, 180))
    low = (x - depth / 2, y - width / 2, z)
    high = (x + depth / 2, y + width / 2, z + height)
    return Box(to_millimetres(low), to_millimetres(high), yaw_deg)


def to_millimetres(point: Point) -> Point:
    return tuple(round(p, 3) for p in point)


def line(start: Point, end: Point, count: int) -> list[Point]:
    return [
        to_millimetres(tuple(a + (b - a) * i / (count - 1) for a, b in zip(start, end)))
        for i in range(count)
    ]


def meets(boxes: list[Box], start: Point, end: Point, margin: float = 0) -> bool:
    """Samples each centimetre, which no partition can slip through."""
    points = line(start, end, 2 + int(100 * math.dist(start, end)))
    return any(box.holds(point, margin) for box in boxes for point in points)


def draw_scene(seed: int) -> tuple[list[Box], Point, list[Point]]:
    """Rejection sampling, until the ends are in the air and enough listeners are in shadow."""
    random = Random(seed)
    count = 4 + int(5 * random.random())
    while True:
        boxes = [draw_box(random, floats=seed % 2 == 1) for _ in range(count)]
        source = draw(random, (-2.8, -2.0), (-1, 1), (0.6, 1.6))
        first = draw(random, (0.3, 2.8), (-2.0, -0.8), (0.7, 1.7))
        last = draw(random, (0.3, 2.8), (0.8, 2.0), (0.7, 1.7))
        if meets(boxes, source, source, CLEARANCE_M) or meets(boxes, first, last, CLEARANCE_M):
            continue
        listeners = line(first, last, LISTENERS)
        if sum(meets(boxes, source, listener) for listener in listeners) >= LEAST_IN_SHADOW:
            return boxes, source, listeners


def write_scene(seed: int, folder: Path) -> None:
    boxes, source, listeners = draw_scene(seed)
    has_floor = seed % 2 == 0
    solids = [box.as_solid(f"box{i}") for i, box in enumerate(boxes)]
    scene = {
        "thruwall": 1,
        "settings": {"ground": "floor"} if has_floor else {},
        "materials": [{"name": "opaque", "loss_db": 100, "absorption": 0}],
        "solids": [FLOOR.as_solid("floor"), *solids] if has_floor else solids,
        "sources": [{"name": "source", "position": source}],
        "listeners": [{"name": "listener", "position": listeners[0]}],
    }
    rows = ["sx,sy,sz,rx,ry,rz", *(",".join(map(str, source + end)) for end in listeners)]
    (folder / f"clutter_{seed}.yaml").write_text(json.dumps(scene, indent=1) + "\n")
    (folder / f"clutter_{seed}.csv").write_text("\n".join(rows) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("seeds", type=int, nargs="+", metavar="seed")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for seed in arguments.seeds:
        write_scene(seed, arguments.folder)


if __name__ == "__main__":
    main()
