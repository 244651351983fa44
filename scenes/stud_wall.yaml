# A stud wall drawn at half and at full thickness. Its box is solid and the wall is not, so the box's
# size says nothing about its mass, and both lose what the lab measured.
#
#   thruwall check stud_wall --bands third
thruwall: 1

sources:
  - {name: speaker, position: [0, 0, 1.2]}

solids:
  - {name: half, material: stud_wood_insulated, box: {min: [-1.558, -1, 0], max: [-1.5, 1, 2.4]}}
  - {name: full, material: stud_wood_insulated, box: {min: [1.5, -1, 0], max: [1.616, 1, 2.4]}}

listeners:
  - {name: behind_half, position: [-2.5, 0, 1.2], placard: stud_wood_insulated}
  - {name: behind_full, position: [2.5, 0, 1.2], yaw_deg: 180, placard: stud_wood_insulated}
