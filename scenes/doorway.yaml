# An open doorway in a heavy wall. Next to nothing passes the wall, so all that the far room hears
# comes through the opening: in a beam, and round the jambs into the shadows on either side.
#
#   thruwall compare models doorway --table ranking --plot doorway.png
#   thruwall trace doorway --table paths --diffraction btm
thruwall: 1
solids:
  # It reaches past the rooms, so that no model's rays can slip round it.
  - {name: wall, material: concrete_150mm, box: {min: [2.925, -1, -1], max: [3.075, 7, 4]}}
rooms:
  - {name: near, box: {min: [0, 0, 0], max: [3, 6, 3]}}
  - {name: far,  box: {min: [3, 0, 0], max: [8, 6, 3]}}
doorways:
  - {name: opening, between: [near, far], centre: [3, 3, 1.05], width_m: 0.9, height_m: 2.1}
sources:
  - {name: talker, position: [1, 2.4, 1.5]}
listeners:
  - {name: shadowed, position: [6, 1.5, 1.5], yaw_deg: 180}
  - {name: lit,      position: [6, 3.9, 1.5], yaw_deg: 180}
