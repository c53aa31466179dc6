version: 1
seed: 1
world:
  biome: forest
  terrain: diffusion
agents:
  - name: wizard
    persona: A curious old wizard who has just woken up in a dark forest.
    goal: Find a building or a campfire, then explore.
    figure: wizard
    mind: vlm
camera: {width: 512, height: 384, fov_deg: 90}
