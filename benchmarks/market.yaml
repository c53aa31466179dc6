# Where every intention of intentions.py begins.
world: {terrain: flat, scatter: false}
camera: {width: 128, height: 96}
tools: [board, messages]
variables:
  coins: {Ada: 5, Ben: 2, stall: 0}
  votes: {Ada: 1, for Ben: 0, for Cora: 0}
sounds:
  - {name: chime, kind: bell, source: bell}
objects:
  - {name: lantern, asset: lantern, height_m: 0.4, prop: true, at: [0.35, 0.75]}
  - {name: bucket, asset: bucket, prop: true, at: [-0.3, 1.1]}
  - {name: bell, asset: bell, height_m: 0.8, at: [-1.35, 0.2], uses: {ring: {play: chime}}}
  - {name: anvil, asset: anvil, prop: true, mass_kg: 200, at: [-1.1, -0.9]}
  - name: chest
    asset: chest
    at: [0, -1.5]
    state: closed
    uses:
      open: {needs: {state: {chest: closed}}, set: {chest: open}}
      close: {needs: {state: {chest: open}}, set: {chest: closed}}
  - name: stall
    label: fruit stall
    box_m: [0.6, 0.6, 0.9]
    at: [1.1, -0.9]
    uses:
      buy an apple: {transfer: {what: coins, amount: 2, into: stall}}
      buy a cheese: {transfer: {what: coins, amount: 9, into: stall}}
  - name: box
    label: ballot box
    box_m: [0.3, 0.3, 0.9]
    at: [-1.0, 1.05]
    uses:
      vote for Ben: {secret: true, transfer: {what: votes, into: for Ben}}
      vote for Cora: {secret: true, transfer: {what: votes, into: for Cora}}
  - {name: well, asset: well, at: [-4, 12], uses: {draw water: }}
  - {name: sword, asset: sword, prop: true, at: [1, 12]}
  - {name: wall, box_m: [8, 0.3, 4], at: [0, -8]}
  - {name: statue, asset: statue, height_m: 2, at: [1, -11]}
agents:
  - {name: Ada, mind: external, at: [0, 0]}
  - {name: Ben, mind: external, at: [1.25, 0.2], heading_deg: 260}
  - {name: Cora, mind: external, at: [5, 11], heading_deg: 200}
  - {name: Dan, mind: external, at: [-1, -10]}
