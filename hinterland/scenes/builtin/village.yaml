# Eight neighbours, each with some news. Only Ada knows that she is standing for mayor.
# Try: hinterland run village --seconds 360 --no-video
version: 1
seed: 1
world: {seed: 1, biome: meadow, terrain: flat, scatter: false}
sky: {time: 9, day_length_s: 1440}
camera: {width: 128, height: 96}
hearing: {range_m: 8, acquainted: true}
tools: [board, messages, calendar]
variables:
  coins: {everyone: 5, market: 0}
sounds:
  - {name: chime, kind: bell, source: church}
  - {name: flames, kind: fire, source: campfire}
events:
  - {name: evening bell, at: "19:00", play: chime}
objects:
  - name: well
    asset: well
    at: [0, 0]
    uses: {draw water: }
  - name: market
    asset: cart
    at: [22, 3]
    uses:
      buy bread: {transfer: {what: coins, amount: 1, into: market}}
  - {name: campfire, asset: campfire, at: [-21, -4]}
  - {name: church, asset: church, at: [0, 34], heading_deg: 180}
  - {name: mill, asset: windmill, at: [2, -32]}
  - {name: cottage, asset: cottage, at: [-24, 20], heading_deg: 130}
  - {name: farmhouse, asset: house, at: [27, 24], heading_deg: 230}
  - {name: cabin, asset: cabin, at: [-26, -26], heading_deg: 45}
  - {name: inn, asset: stone_house, at: [28, -22], heading_deg: 310}
  - {name: oak, asset: oak, at: [12, 16]}
  - {name: birch, asset: birch, at: [-12, -16]}
agents:
  - name: Ada
    mind: resident
    at: [-17, 13]
    heading_deg: 130
    persona: A schoolteacher.
    traits: [earnest, talkative]
    goal: Win the election.
    relationships: {Ben: your brother}
    memories: I am standing for mayor.
    knows: &places [well, market, campfire, church, mill]
    home: cottage
  - name: Ben
    mind: resident
    at: [-13, 22]
    heading_deg: 60
    persona: A miller.
    traits: [blunt, honest]
    relationships: {Ada: your sister}
    memories: The mill needs a new sail.
    knows: *places
    home: cottage
  - name: Cora
    mind: resident
    at: [20, 16]
    heading_deg: 200
    persona: A farmer.
    traits: [cheerful, busy]
    relationships: {Dan: your husband}
    memories: I have lost my best goat.
    knows: *places
    home: farmhouse
  - name: Dan
    mind: resident
    at: [33, 13]
    heading_deg: 180
    persona: A shepherd.
    traits: [quiet, wary]
    relationships: {Cora: your wife}
    memories: A wolf has been seen in the hills.
    knows: *places
    home: farmhouse
  - name: Elin
    mind: resident
    at: [-19, -19]
    heading_deg: 20
    persona: A healer.
    traits: [kind, curious]
    relationships: {Farid: your oldest friend}
    memories: The herbs by the river are ready to pick.
    knows: *places
    home: cabin
  - name: Farid
    mind: resident
    at: [-15, -30]
    heading_deg: 120
    persona: A carpenter.
    traits: [patient, witty]
    relationships: {Elin: your oldest friend}
    memories: The old bridge is rotten.
    knows: *places
    home: cabin
  - name: Greta
    mind: resident
    at: [20, -15]
    heading_deg: 340
    persona: The innkeeper.
    traits: [loud, fond of gossip]
    relationships: {Hugo: your cook}
    memories: A pedlar is coming on Friday.
    knows: *places
    home: inn
  - name: Hugo
    mind: resident
    at: [18, -28]
    heading_deg: 250
    persona: A cook.
    traits: [proud, generous]
    relationships: {Greta: your employer}
    memories: The price of salt has doubled.
    knows: *places
    home: inn
