# A flat of 7 x 5.5 x 2.5 m: a living room, a kitchen, and a bedroom beyond the kitchen. Its two
# doorways are plain gaps in the walls. No room or doorway is declared, as in a level that has not
# been marked up, so a model that needs them hears only what passes through the walls.
#
#   thruwall wave flat --grid x=0.1:6.9:0.1,y=0.1:5.4:0.1 --plot flat.png
#   thruwall compare models flat --reference wave --grid x=0.25:6.75:0.5,y=0.25:5.25:0.5
thruwall: 1
solids:
  # The bare blockwork absorbs about as much as furniture would.
  - {name: south,   material: block_190mm,  box: {min: [-0.19, -0.19, 0], max: [7.19, 0, 2.5]}}
  - {name: north,   material: block_190mm,  box: {min: [-0.19, 5.5, 0], max: [7.19, 5.69, 2.5]}}
  - {name: west,    material: block_190mm,  box: {min: [-0.19, 0, 0], max: [0, 5.5, 2.5]}}
  - {name: east,    material: block_190mm,  box: {min: [7, 0, 0], max: [7.19, 5.5, 2.5]}}
  - {name: floor,   material: timber_floor, box: {min: [-0.19, -0.19, -0.235], max: [7.19, 5.69, 0]}}
  - {name: ceiling, material: timber_floor, box: {min: [-0.19, -0.19, 2.5], max: [7.19, 5.69, 2.735]}}
  # Between the living room, to the west, and the other two
  - {name: spine_south,  material: stud_wood_insulated, box: {min: [3.7, 0, 0], max: [3.816, 0.7, 2.5]}}
  - {name: spine_lintel, material: stud_wood_insulated, box: {min: [3.7, 0.7, 2.1], max: [3.816, 1.6, 2.5]}}
  - {name: spine_north,  material: stud_wood_insulated, box: {min: [3.7, 1.6, 0], max: [3.816, 5.5, 2.5]}}
  # Between the kitchen, to the south, and the bedroom
  - {name: cross_west,   material: stud_wood_insulated, box: {min: [3.816, 2.4, 0], max: [5.6, 2.516, 2.5]}}
  - {name: cross_lintel, material: stud_wood_insulated, box: {min: [5.6, 2.4, 2.1], max: [6.5, 2.516, 2.5]}}
  - {name: cross_east,   material: stud_wood_insulated, box: {min: [6.5, 2.4, 0], max: [7, 2.516, 2.5]}}
sources:
  - {name: radio, position: [1.1, 3.9, 1.1]}
listeners:
  - {name: kitchen, position: [5.3, 1.4, 1.6], yaw_deg: 180}
  - {name: bedroom, position: [4.9, 4.3, 1.6], yaw_deg: -90}
  - {name: living,  position: [2.6, 1.2, 1.6], yaw_deg: 120}
