# The worked room of the report: 5 x 4 x 2.5 m with an absorption of 0.2, so V = 50, S = 85 and A = 17.
# A second such room lies beyond 10 m2 of partition that loses 46 dB.
thruwall: 1
materials:
  - {name: shell, loss_db: 100, absorption: 0.2}
  - {name: party, loss_db: 46, absorption: 0.2}
  - {name: leaf,  loss_db: 30, absorption: 0.2}
solids:
  - {name: partition, material: party, box: {min: [5, 0, 0], max: [5.1, 4, 2.5]}}
  - {name: floor,   material: shell, box: {min: [-0.1, -0.1, -0.1], max: [10.2, 4.1, 0]}}
  - {name: ceiling, material: shell, box: {min: [-0.1, -0.1, 2.5], max: [10.2, 4.1, 2.6]}}
  - {name: south,   material: shell, box: {min: [-0.1, -0.1, 0], max: [10.2, 0, 2.5]}}
  - {name: north,   material: shell, box: {min: [-0.1, 4, 0], max: [10.2, 4.1, 2.5]}}
  - {name: west,    material: shell, box: {min: [-0.1, 0, 0], max: [0, 4, 2.5]}}
  - {name: east,    material: shell, box: {min: [10.1, 0, 0], max: [10.2, 4, 2.5]}}
rooms:
  - {name: near, box: {min: [0, 0, 0], max: [5, 4, 2.5]}}
  - {name: far,  box: {min: [5.1, 0, 0], max: [10.1, 4, 2.5]}}
sources:
  - {name: click, position: [1, 1, 1.5], signal: impulse, loop: false}
listeners:
  - {name: here,      position: [3.5, 2.5, 1.2]}
  - {name: centre,    position: [2.5, 2, 1.25]}
  - {name: corner,    position: [0.3, 0.3, 0.3]}
  - {name: next_door, position: [9, 3, 1.2]}
