# A shot in a steel shed of 4 x 3 x 2.4 m on a concrete slab: small, hard and ringing.
# No room is declared. Rays find it, so the shell must be closed: floor, four walls and roof.
#
#   thruwall probe shed --table materials
#   thruwall render shed --listener corner --reflections --reverb --duration 4 -o shed.wav
#   thruwall decay shed.wav
thruwall: 1
solids:
  - {name: slab,  material: concrete_100mm, box: {min: [-0.1, -0.1, -0.1], max: [4.1, 3.1, 0]}}
  # This material has no slope, so it counts as tested, 0.9 mm, however thick its box is drawn.
  - {name: west,  material: steel_sheet, box: {min: [-0.02, -0.02, 0], max: [0, 3.02, 2.4]}}
  - {name: east,  material: steel_sheet, box: {min: [4, -0.02, 0], max: [4.02, 3.02, 2.4]}}
  - {name: south, material: steel_sheet, box: {min: [0, -0.02, 0], max: [4, 0, 2.4]}}
  - {name: north, material: steel_sheet, box: {min: [0, 3, 0], max: [4, 3.02, 2.4]}}
  - {name: roof,  material: steel_sheet, box: {min: [-0.1, -0.1, 2.4], max: [4.1, 3.1, 2.42]}}
sources:
  # One click, once. Give `signal` a file of a dry shot to hear a real one.
  - {name: shot, position: [2.9, 1.9, 1.4], signal: impulse, loop: false, gain_db: -6}
listeners:
  - {name: corner, position: [0.5, 0.4, 1.6], yaw_deg: 30}
