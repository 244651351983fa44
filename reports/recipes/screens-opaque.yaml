# An opaque screen 2 m square in the plane y = 0, as `compare screen` places it, with a source 2 m
# before its middle. The listener faces along -y, so +x is to the left.
thruwall: 1
materials:
  - {name: opaque, loss_db: 200}
screens:
  - {name: baffle, material: opaque, centre: [0, 0, 1], width_m: 2, height_m: 2, yaw_deg: 90}
sources:
  - {name: talker, position: [0, -2, 1]}
listeners:
  - {name: ears, position: [0, 2, 1], yaw_deg: -90}
