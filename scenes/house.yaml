# Five furnished rooms off one hall. A radio plays in the living room, and a kettle in the kitchen.
# The walker goes down the hall, past the living room's door as it closes, and into the study.
#
#   y=9 +------------------+----------+---------+
#       |      living      :  kitchen |         |
#   y=5 +--------  --------+---  -----+  study  |       A gap is a doorway, and : an arch.
#       |              hall                     |       The living room's window is on the west.
# y=3.4 +----  -----+---  ---+--------+---------+
#       |  bedroom  |  bath  |
#   y=0 +-----------+--------+
#      x=0         x=4      x=7      x=10      x=13
#
#   thruwall trace house --listener walker --time 2 --table paths --plot house.png
#   thruwall render house --binaural -o walk.wav --plot walk.png
thruwall: 1

rooms:
  - {name: hall,    box: {min: [0, 3.4, 0],  max: [10, 5, 2.5]}}
  - {name: living,  box: {min: [0, 5, 0],    max: [6, 9, 2.5]}}
  - {name: kitchen, box: {min: [6, 5, 0],    max: [10, 9, 2.5]}}
  - {name: study,   box: {min: [10, 3.4, 0], max: [13, 9, 2.5]}}
  - {name: bedroom, box: {min: [0, 0, 0],    max: [4, 3.4, 2.5]}}
  - {name: bath,    box: {min: [4, 0, 0],    max: [7, 3.4, 2.5]}}

# Walls are drawn whole. Each doorway cuts its own opening.
solids:
  - {name: floor,       material: concrete_150mm, box: {min: [-0.2, -0.2, -0.15], max: [13.2, 9.2, 0]}}
  - {name: ceiling,     material: timber_floor,   box: {min: [-0.2, -0.2, 2.5], max: [13.2, 9.2, 2.735]}}
  - {name: west,        material: brick_203mm,    box: {min: [-0.2, -0.2, 0], max: [0, 9.2, 2.5]}}
  - {name: north,       material: brick_203mm,    box: {min: [0, 9, 0],       max: [13.2, 9.2, 2.5]}}
  - {name: east,        material: brick_203mm,    box: {min: [13, 3.2, 0],    max: [13.2, 9, 2.5]}}
  - {name: south,       material: brick_203mm,    box: {min: [0, -0.2, 0],    max: [7.2, 0, 2.5]}}
  - {name: porch_side,  material: brick_203mm,    box: {min: [7, 0, 0],       max: [7.2, 3.4, 2.5]}}
  - {name: porch_front, material: brick_203mm,    box: {min: [7.2, 3.2, 0],   max: [13, 3.4, 2.5]}}
  - {name: hall_north,  material: stud_wood_insulated, box: {min: [0, 4.94, 0], max: [9.94, 5.06, 2.5]}}
  - {name: hall_south,  material: stud_wood_insulated, box: {min: [0, 3.34, 0], max: [7, 3.46, 2.5]}}
  - {name: living_east, material: stud_wood_insulated, box: {min: [5.94, 5.06, 0], max: [6.06, 9, 2.5]}}
  - {name: study_west,  material: stud_wood_insulated, box: {min: [9.94, 3.4, 0], max: [10.06, 9, 2.5]}}
  - {name: bath_west,   material: stud_wood_insulated, box: {min: [3.94, 0, 0], max: [4.06, 3.34, 2.5]}}

  - {name: sofa,     material: furniture_upholstered, box: {min: [0.4, 5.3, 0], max: [2.2, 6.1, 0.9]}}
  - {name: shelves,  material: furniture_wood,        box: {min: [2.5, 8.6, 0], max: [4.5, 9, 2]}}
  - {name: fridge,   material: appliance,             box: {min: [9.3, 5.1, 0], max: [9.9, 5.7, 1.8]}}
  - {name: counter,  material: furniture_wood,        box: {min: [6.1, 8.4, 0], max: [9.9, 9, 0.9]}}
  - {name: desk,     material: furniture_wood,        box: {min: [11, 8.2, 0],  max: [12.6, 9, 0.75]}}
  - {name: bed,      material: furniture_upholstered, box: {min: [0, 0.3, 0],   max: [2, 1.9, 0.55]}}
  - {name: wardrobe, material: furniture_wood,        box: {min: [3.3, 0, 0],   max: [3.9, 1.6, 2]}}
  - {name: washer,   material: appliance,             box: {min: [6.3, 0, 0],   max: [6.9, 0.6, 0.85]}}
  - {name: dresser,  material: furniture_wood,        box: {min: [4.6, 4.55, 0], max: [5.8, 4.9, 0.8]}}

# yaw_deg is the way that one walks through, and the leaf swings that way too.
doorways:
  - name: living_door
    between: [hall, living]
    centre: [3.2, 5, 1.05]
    width_m: 0.9
    height_m: 2.1
    yaw_deg: 90
    door: {material: door_solid_sealed, hinge: right, angle_deg: {2.5: 90, 5: 0}}
  - {name: kitchen_door, between: [hall, kitchen], centre: [7.6, 5, 1.05], width_m: 0.9, height_m: 2.1, yaw_deg: 90,
     door: {material: door_hollow, angle_deg: 20}}
  - {name: arch, between: [living, kitchen], centre: [6, 7, 1.05], width_m: 1.2, height_m: 2.1}
  - {name: study_door, between: [hall, study], centre: [10, 4.2, 1.05], width_m: 0.9, height_m: 2.1,
     door: {material: door_solid_sealed, hinge: right, angle_deg: 90}}
  - {name: bedroom_door, between: [hall, bedroom], centre: [1.8, 3.4, 1.05], width_m: 0.9, height_m: 2.1, yaw_deg: -90,
     door: {material: door_hollow, angle_deg: 45}}
  - {name: bath_door, between: [hall, bath], centre: [5.4, 3.4, 1.05], width_m: 0.8, height_m: 2.1, yaw_deg: -90,
     door: {material: door_hollow}}
  - {name: front_door, between: [hall, outside], centre: [8.6, 3.3, 1.05], width_m: 1, height_m: 2.1, yaw_deg: 90,
     door: {material: door_solid_as_hung}}
  - {name: window, between: [living, outside], centre: [-0.1, 7.4, 1.5], width_m: 1.4, height_m: 1.2,
     door: {material: double_glazing_4_16_4}}

sources:
  - {name: radio,  position: [1.2, 8, 1.1]}
  - {name: kettle, position: [9, 8.6, 1.1], signal: white, gain_db: -18}

listeners:
  - name: walker
    position: {0: [0.6, 4.1, 1.6], 9: [11, 4.2, 1.6], 10: [11.5, 5.2, 1.6]}
    yaw_deg: {8.5: 0, 10: 70}
  - {name: sleeper, position: [0.5, 1.1, 0.75]}
  - {name: gardener, position: [-2, 6.5, 1.6]}
