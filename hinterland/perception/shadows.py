"""The sun's depth map. What stands still is drawn into it once, and what moves onto a copy."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hinterland.assets.drawlist import DrawList
from hinterland.perception.culling import Culler, Lens
from hinterland.perception.frames import Matrix
from hinterland.perception.uploads import Uploads

SIDE_PX = 2048
REACH_M = 72.0
TEXEL_M = 2 * REACH_M / SIDE_PX
RECENTRED_M = 16.0
SHADOW_UNIT = 1


class Shadows:
    def __init__(
        self, context: Any, culler: Culler, uploads: Uploads, look: Callable[[Matrix], None]
    ) -> None:
        self._context, self._culler, self._uploads, self._look = context, culler, uploads, look
        self._still, self._all = (self._map() for _ in range(2))
        self._shown: tuple[Any, ...] = ()

    def _map(self) -> Any:
        depths = self._context.depth_texture((SIDE_PX, SIDE_PX))
        depths.compare_func = "<="
        return self._context.framebuffer(depth_attachment=depths)

    def cast(self, drawn: DrawList, eye: Matrix) -> Matrix:
        """Binds the map, and returns the way into it from offsets about the eye."""
        axes = drawn.atmosphere.sun_axes
        to_map = np.eye(4)
        to_map[:3, :3] = axes / np.array([[1], [1], [-4]]) / REACH_M
        middle = (np.floor_divide(drawn.centre, RECENTRED_M) + 0.5) * RECENTRED_M
        # Moving the map by whole texels keeps the edges of shadows from crawling.
        centre = np.round(axes @ middle / TEXEL_M) * TEXEL_M @ axes
        lens = Lens(
            centre, np.vstack([axes[:2], -axes[:2]]), np.inf, 0, 0, TEXEL_M / 2, REACH_M, True
        )
        self._look(to_map)
        target, shown = self._still, (drawn.still, centre.tolist(), axes.tolist())
        if shown != self._shown:
            self._shown = shown
            target.use()
            target.clear()
            self._uploads.draw(self._culler.visible(drawn.still, lens), ("CASTING",))
        if moving := self._culler.visible(drawn.moving, lens):
            self._context.copy_framebuffer(target := self._all, self._still)
            target.use()
            self._uploads.draw(moving, ("CASTING",))
        target.depth_attachment.use(SHADOW_UNIT)
        to_map[:3, 3] = to_map[:3, :3] @ (eye - centre)
        return to_map
