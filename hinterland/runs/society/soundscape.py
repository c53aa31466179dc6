"""Who hears what: speech as it is spoken, and the scene's sounds for as long as they play."""

import math
from typing import Any

from hinterland.agents.controller import ticks_in
from hinterland.geometry import Vector, wrap_deg
from hinterland.perception.hearing import Heard
from hinterland.runs.society.noticing import Noticing, mentions
from hinterland.runs.society.stage import NO_ONE, Stage
from hinterland.world.acoustics import Loudness
from hinterland.world.sounds import STRUCK_S

LISTEN_TICKS = 5
CHANGED_DB, CHANGED_DEG = 6.0, 30.0  # a sound that goes on is heard anew when it has moved so much
DROWNED_DB = 6.0  # words are lost under a sound that is this much louder
MUFFLED_SEEMS = 1.3  # times as far off as it is, at most
FACING_DEG, FACING_M = 30.0, 5.0


class Soundscape:
    def __init__(self, stage: Stage, noticing: Noticing) -> None:
        self._stage, self._noticing = stage, noticing
        self._sounds = {sound.name: sound for sound in stage.scene.sounds}
        # By sound: its event, the tick at which it ends, and each listener's level and compass.
        self._playing: dict[str, tuple[int, int | None, dict[str, list[float]]]] = {}
        self._begun: dict[str, str] = {}  # by whom, of those that are not yet listened to

    def state(self) -> Any:
        return [self._playing, self._begun]

    def restore(self, state: Any) -> None:
        self._playing, self._begun = state

    @property
    def next_tick(self) -> float:
        return min((end for _, end, _ in self._playing.values() if end), default=math.inf)

    def begin(self) -> None:
        for name, sound in self._sounds.items():
            if sound.plays_at_first:
                self.play(name, NO_ONE, None)

    def play(self, name: str, by: str, cause_id: int | None) -> None:
        lasts_s = STRUCK_S.get(self._sounds[name].kind)
        if lasts_s or name not in self._playing:
            event_id = self._stage.emit(by, "sound", name, {"playing": True}, cause_id)
            end = ticks_in(self._stage.now().time_s + lasts_s) if lasts_s else None
            self._playing[name] = event_id, end, {}
            self._begun[name] = by

    def stop(self, name: str, by: str, cause_id: int | None) -> None:
        if self._playing.pop(name, None):
            self._stage.emit(by, "sound", name, {"playing": False}, cause_id)

    def listen(self, tick: int) -> None:
        for name, (event_id, end, _) in list(self._playing.items()):
            if end and tick >= end:
                self.stop(name, NO_ONE, event_id)
            elif name in self._begun or (not end and tick % LISTEN_TICKS == 0):
                self._spread(name)
        self._begun = {}

    def speak(self, name: str, words: str, volume: str, cause_id: int) -> None:
        stage, mouth = self._stage, self._stage.head(name)
        data = {} if volume == "talk" else {"volume": volume}
        event_id = stage.emit(name, "say", words, data, cause_id)
        voice = Loudness.of_voice(volume, stage.scene.hearing.range_m)
        levels = {n: db for n, db in self._arriving(voice, mouth).items() if n != name}
        named = [each for each in levels if mentions(words, each)]
        faced = self._faced(name, list(levels))
        for listener, level_db in levels.items():
            din_db = max(
                (h[listener][0] for *_, h in self._playing.values() if listener in h), default=0
            )
            clear = level_db >= max(voice.at(voice.range_m), din_db - DROWNED_DB)
            if clear:
                self._noticing.overhear(listener, name, words)
            known = clear and self._noticing.knows_name(listener, name)
            self._hear(
                listener,
                event_id,
                mouth,
                voice,
                level_db,
                text=words if clear else "",
                speaker=name if known else None,
                kind=volume,
                source=self._noticing.calls(listener, name) if clear else "someone",
                to_me=clear and (listener == faced if faced else listener in named),
            )

    def _faced(self, name: str, listeners: list[str]) -> str | None:
        """The one whom a speaker most nearly faces, close by."""
        poses = self._stage.bodies.poses
        off_deg = {
            each: abs(poses[name].bearing_to(poses[each].x, poses[each].y))
            for each in listeners
            if poses[name].distance_to(poses[each].x, poses[each].y) <= FACING_M
        }
        return min(
            (n for n in off_deg if off_deg[n] <= FACING_DEG), key=off_deg.__getitem__, default=None
        )

    def _arriving(self, sound: Loudness, source: Vector) -> dict[str, float]:
        stage = self._stage
        near = (
            stage.bodies.poses.near(*source[:2], sound.range_m)
            if stage.scene.hearing.range_m
            else []
        )
        levels = {name: stage.air.arriving_db(sound, source, stage.head(name)) for name in near}
        return {name: level_db for name, level_db in levels.items() if level_db is not None}

    def _spread(self, name: str) -> None:
        stage, sound, (event_id, _, before) = self._stage, self._sounds[name], self._playing[name]
        levels = self._arriving(sound.loudness, source := sound.place(stage.world, stage.now()))
        for listener in before.keys() - levels.keys():
            del before[listener]
        for listener, level_db in levels.items():
            ear, last = stage.bodies.poses[listener], before.get(listener)
            compass_deg = ear.heading_deg + ear.bearing_to(*source[:2])
            moved = last and (
                abs(level_db - last[0]) >= CHANGED_DB
                or abs(wrap_deg(compass_deg - last[1])) >= CHANGED_DEG
            )
            if moved or not last:
                new = not last and listener != self._begun.get(name)
                before[listener] = [level_db, compass_deg]
                what = {
                    "text": "",
                    "speaker": None,
                    "kind": sound.kind,
                    "source": f"a {sound.kind}",
                }
                self._hear(listener, event_id, source, sound.loudness, level_db, new, **what)

    def _hear(
        self,
        name: str,
        event_id: int,
        at: Vector,
        sound: Loudness,
        level_db: float,
        new: bool = True,
        **what: Any,
    ) -> None:
        stage = self._stage
        bearing_deg = stage.bodies.poses[name].bearing_to(*at[:2])
        away_m = math.dist(at, stage.head(name))
        guess_m = min(10 ** ((sound.level_db - level_db) / 20), MUFFLED_SEEMS * away_m)
        heard = Heard(
            event_id,
            stage.now().time_s,
            bearing_deg=bearing_deg,
            loudness_db=round(level_db, 1),
            toward=stage.believed(name).ahead(guess_m, bearing_deg),
            **what,
        )
        data = {
            "from": heard.source,
            "kind": heard.kind,
            "bearing_deg": round(bearing_deg),
            "loudness_db": heard.loudness_db,
        }
        stage.emit(name, "hear", heard.text, data, event_id)
        stage.agents[name].receive(heard, startling=new)
        stage.on_sensed(name, heard)
