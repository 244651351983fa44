# A screen 2 m square, hung in free field so that sound bends round all four edges. It is heavy, so
# next to nothing passes through. Behind its middle the edges' paths add, and off the middle they comb.
# `near_edge` has the talker to its left, but hears it from the edge to its right.
#
#   thruwall compare models screen --table ranking --plot screen.png
#   thruwall trace screen --table paths --diffraction btm
thruwall: 1
screens:
  - {name: baffle, material: concrete_150mm, centre: [2, 0, 1.5], width_m: 2, height_m: 2}
sources:
  - {name: talker, position: [0, 0, 1.3]}
listeners:
  - {name: shadowed,  position: [5, 0.8, 1.6], yaw_deg: 180}
  - {name: south,     position: [5, -3, 1.6], yaw_deg: 180}
  - {name: north,     position: [5, 3, 1.6], yaw_deg: 180}
  - {name: near_edge, position: [2.5, 0.75, 1.5], yaw_deg: 180}
