# A radio in a chest of drawers. A source inside a solid keeps that solid as a layer. thruwall warns
# of it, since the usual cause is a footstep sunk in the floor; here it is what we want.
#
#   thruwall check drawer
#   thruwall trace drawer --set sources.radio.ignore=chest
thruwall: 1

sources:
  - {name: radio, position: [0, 0, 0.6], gain_db: -6}

solids:
  - {name: chest, material: furniture_wood, box: {min: [-0.25, -0.4, 0], max: [0.25, 0.4, 0.9]}}

listeners:
  - {name: armchair, position: [2, 0.5, 1.1], yaw_deg: 180, placard: furniture_wood}
