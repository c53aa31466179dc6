# Ada can see the statue. Ben, beyond a wall, cannot: he calls out, and she comes to tell him the way.
# Try: hinterland run rendezvous --seconds 150
version: 1
seed: 1
world: {seed: 1, biome: meadow, terrain: flat, scatter: false}
sky: {time: morning}
hearing: {range_m: 30, acquainted: true}
parts: {planning: false}
objects:
  - {name: statue, asset: statue, at: [-16, 14], heading_deg: 150, height_m: 2.6}
  - {name: wall, box_m: [0.5, 24, 3.2], at: [-6, 12]}
  - {name: cottage, asset: cottage, at: [24, 14], heading_deg: 220}
  - {name: oak, asset: oak, at: [4, -14]}
  - {name: birch, asset: birch, at: [-24, 2]}
agents:
  - name: Ada
    mind: resident
    at: [-15, 9]
    heading_deg: 350
    persona: A surveyor.
    on_hearing: {shout: approach}
    goal: Find the statue.
  - name: Ben
    mind: resident
    at: [14, 0]
    heading_deg: 90
    persona: A traveller who has lost his way.
    goal: Find the statue.
