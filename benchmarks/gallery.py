"""The contact sheet: each biome from a trail, in a site, by a bridge and from above."""

import argparse
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

import hinterland as hl
from hinterland.geometry import Pose
from hinterland.perception.camera import Camera
from hinterland.perception.frames import Layers, Shot
from hinterland.perception.graphics import Graphics
from hinterland.world.biomes import BIOMES
from hinterland.world.movers import Moment
from hinterland.world.world import World

WIDTH, HEIGHT = 440, 275
DISTRICTS = [(a, b) for a in range(-2, 2) for b in range(-2, 2)]


def viewpoints(world: World) -> list[tuple[Pose, float]]:
    """Poses, each with a pitch, picked by rule."""
    terrain = world.terrain

    def standing(at: np.ndarray, toward: np.ndarray, up_m: float = 0.0) -> Pose:
        pose = Pose(*at, float(terrain.heights(*at)) + up_m)
        return pose.turned(pose.bearing_to(*toward))

    key, place = max(
        ((key, place) for key in DISTRICTS if (place := terrain.land.place(*key))),
        key=lambda each: len(each[1].lanes) if terrain.land.trails.through(*each[0]) else -1,
    )
    hub, line = place.site.hub, terrain.land.trails.through(*key)[0].points
    near = line[np.abs(np.hypot(*(line - hub).T) - 17).argmin()]
    trails = [each for key in DISTRICTS for each in terrain.land.trails.leaving(*key).values()]
    points = np.concatenate([trail.points for trail in trails])
    heights_m = terrain.heights(*points.T)
    views = [(standing(points[heights_m.argmax()], points[heights_m.argmin()]), -4.0)]
    views.append((standing(near, hub), 0.0))
    if bridges := [bridge for trail in trails for bridge in trail.bridges]:
        bridge = bridges[0]
        views.append(
            (standing(bridge.ends(11)[0] + 2.5, np.array([bridge.x, bridge.y]), 0.6), -5.0)
        )
    else:
        views.append((standing(points[heights_m.argmin()], points[heights_m.argmax()]), 4.0))
    above = standing(hub - 22, hub)
    return [*views, (replace(above, z=place.site.level_m + 24), -24.0)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="of the first biome; the next add one")
    parser.add_argument("--out", type=Path, default=Path("docs/biomes.webp"))
    args = parser.parse_args()
    sheet = Image.new("RGB", (4 * WIDTH, len(BIOMES) * HEIGHT))
    lens = {"width": 2 * WIDTH, "height": 2 * HEIGHT, "fov_deg": 80, "shadows": True}
    with closing(Graphics().open()) as renderer:
        for row, biome in enumerate(BIOMES):
            with hl.Simulation({"seed": args.seed + row, "world": {"biome": biome}}) as sim:
                world = sim._loop.world
                for column, (pose, pitch_deg) in enumerate(viewpoints(world)):
                    camera, drawn = (
                        Camera(**lens, pitch_deg=pitch_deg),
                        world.draw_list(pose, Moment()),
                    )
                    shot = Shot(drawn, camera, camera.transform(pose), Layers.COLOUR)
                    picture = renderer.draw([shot])[0].rgb
                    sheet.paste(Image.fromarray(picture).reduce(2), (column * WIDTH, row * HEIGHT))
    sheet.save(args.out, quality=82)


if __name__ == "__main__":
    main()
