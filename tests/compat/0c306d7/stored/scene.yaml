# Two rooms with a door that closes, a screen, a mesh, and materials of each origin.
thruwall: 1
settings: {rays: 13}
materials:
  - lab.csv
  - {name: leaf, loss_db: {125: 24, 250: 29, 500: 32, 1000: 28, 2000: 30, 4000: 35}, leak: 0.002}
solids:
  - {name: wall, material: stud_wood_insulated, box: {min: [3.94, 0, 0], max: [4.06, 5, 2.5]}}
  - {name: cupboard, material: board, mesh: cupboard.obj}
rooms:
  - {name: hall, box: {min: [0, 0, 0], max: [4, 5, 2.5]}}
  - {name: study, box: {min: [4, 0, 0], max: [8, 5, 2.5]}}
doorways:
  - name: front
    between: [hall, study]
    centre: [4, 1, 1.05]
    width_m: 0.9
    height_m: 2.1
    door: {material: leaf, hinge: right, angle_deg: {0: 90, 2: 0}}
screens:
  - {name: divider, material: board, centre: [6.5, 2.5, 1], width_m: 1.5, height_m: 2, yaw_deg: 90}
sources:
  - {name: radio, position: [6, 4, 1.2]}
  - {name: steps, position: {0: [5, 1.2, 0.3], 2: [7, 2, 0.3]}, settings: {model: game}}
listeners:
  - {name: desk, position: [2, 3, 1.6], yaw_deg: 30}
  - {name: chair, position: [6.8, 0.7, 1.1]}
  - {name: corner, position: [7.8, 4.2, 1.2]}
