# Ada walks toward a crossroads. She hears a car coming round the corner before she can see it.
version: 1
seed: 1
world: {seed: 1, biome: meadow, terrain: flat, scatter: false}
sky: {time: afternoon}
sounds:
  - {name: siren, kind: siren, source: car, playing: false}
events:
  - {name: alarm, at_s: 5, play: siren}
  - {name: all clear, at_s: 32, stop: siren}
objects:
  - name: car
    asset: car
    at: [75, 22]
    heading_deg: 270
    route: {through: [[-120, 22]], speed_m_s: 8, start_s: 5}
  - {name: wall, box_m: [0.5, 26, 4], at: [4, 4]}
  - {name: long wall, box_m: [70, 0.5, 4], at: [39, 17]}
  - {name: cottage, asset: cottage, at: [-9, 9], heading_deg: 90}
  - {name: inn, asset: stone_house, at: [13, 33], heading_deg: 180}
  - {name: oak, asset: oak, at: [-11, 32]}
  - {name: well, asset: well, at: [0, 33]}
agents:
  - name: Ada
    mind: resident
    at: [0, 0]
    persona: A schoolteacher on her way to the well.
    traits: [careful]
    goal: Walk to the well.
    parts: {planning: false}
