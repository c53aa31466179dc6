"""First-person video, drawn from the run file."""

from collections.abc import Callable
from pathlib import Path

import av
from PIL import Image

from hinterland.agents.controller import TICKS_PER_S
from hinterland.errors import InputError
from hinterland.perception.camera import Camera, eye_transform
from hinterland.perception.renderer import Renderer
from hinterland.runs.captions import Captions
from hinterland.runs.outputs import replacing
from hinterland.runs.record import stored_scene, stored_world
from hinterland.runs.tracks import read_tracks
from hinterland.store.runfile import RunFile

FPS = 24
WIDTH, HEIGHT = 960, 540
# Drawing larger and shrinking smooths edges in half the time that multisampling takes on a CPU.
DRAWN_WIDTH, DRAWN_HEIGHT = 1152, 648
BT709 = 1


def write_video(
    run: RunFile,
    agent: str,
    path: Path,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    scene, tracks = stored_scene(run), read_tracks(run)
    if agent not in tracks:
        raise InputError(f"This run has no agent named {agent!r}. It has: {', '.join(tracks)}.")
    camera = Camera(width=DRAWN_WIDTH, height=DRAWN_HEIGHT, fov_deg=scene.camera.fov_deg)
    speeches = (event for event in run.events() if (event.kind, event.agent) == ("say", agent))
    captions = Captions(speeches, camera.height)
    frames = max(1, round(run.last_tick / TICKS_PER_S * FPS))
    with (
        replacing(path, ".mp4") as partial,
        stored_world(run, scene) as world,
        Renderer(camera) as renderer,
        # With its index at the front, the file plays in a browser before it has all arrived.
        av.open(partial, "w", options={"movflags": "+faststart"}) as container,
    ):
        stream = container.add_stream("libx264", FPS, {"crf": "24", "preset": "superfast"})
        stream.width, stream.height, stream.pix_fmt = WIDTH, HEIGHT, "yuv420p"
        stream.codec_context.colorspace = BT709
        stream.thread_type = "FRAME"  # so that it encodes while the next frame is drawn
        for index in range(frames):
            others = {name: track.at(index / FPS) for name, track in tracks.items()}
            pose = others.pop(agent)
            drawn = world.draw_list(pose.x, pose.y, others)
            picture = Image.fromarray(renderer.film(drawn, eye_transform(pose)))
            captions.draw(picture, index / FPS)
            frame = av.VideoFrame.from_image(picture).reformat(
                WIDTH, HEIGHT, "yuv420p", dst_colorspace="ITU709", interpolation="BICUBIC"
            )
            container.mux(stream.encode(frame))
            on_progress(index + 1, frames)
        container.mux(stream.encode())
