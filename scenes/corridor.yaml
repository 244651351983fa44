# An L-shaped corridor, 1.5 m wide, with a talker round the corner. It declares no rooms and no
# doorways: the sound bends round a plain solid, and the walls reflect it along both legs.
#
#   thruwall wave corridor
#   thruwall compare models corridor --reference wave --grid x=0.25:5.75:0.25,y=0.25:4.75:0.25
thruwall: 1
solids:
  # Bare blockwork is porous, and takes up a third of the sound that meets it.
  - {name: core,    material: block_190mm,    box: {min: [1.5, 0, 0], max: [6, 3.5, 2.5]},
     thickness: reference}
  - {name: south,   material: block_190mm,    box: {min: [-0.19, -0.19, 0], max: [6.19, 0, 2.5]}}
  - {name: north,   material: block_190mm,    box: {min: [-0.19, 5, 0], max: [6.19, 5.19, 2.5]}}
  - {name: west,    material: block_190mm,    box: {min: [-0.19, 0, 0], max: [0, 5, 2.5]}}
  - {name: east,    material: block_190mm,    box: {min: [6, 0, 0], max: [6.19, 5, 2.5]}}
  - {name: floor,   material: concrete_200mm, box: {min: [-0.19, -0.19, -0.2], max: [6.19, 5.19, 0]}}
  - {name: ceiling, material: concrete_200mm, box: {min: [-0.19, -0.19, 2.5], max: [6.19, 5.19, 2.7]}}
sources:
  - {name: talker, position: [5, 4.2, 1.5]}
listeners:
  - {name: far_end,   position: [0.8, 0.8, 1.6], yaw_deg: 90}
  - {name: round_it,  position: [0.8, 2.7, 1.6], yaw_deg: 90}
  - {name: in_sight,  position: [0.8, 4.3, 1.6]}
