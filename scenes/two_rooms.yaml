# The smallest building: two rooms, a partition, and a door that closes in two and a half seconds.
#
#   thruwall trace two_rooms --table paths
#   thruwall render two_rooms --duration 4 -o closing.wav --plot closing.png
thruwall: 1
solids:
  - {name: wall, material: stud_wood_insulated, box: {min: [3.94, 0, 0], max: [4.06, 5, 2.5]}}
rooms:
  - {name: hall,  box: {min: [0, 0, 0], max: [4, 5, 2.5]}}
  - {name: study, box: {min: [4, 0, 0], max: [8, 5, 2.5]}}
doorways:
  - name: front
    between: [hall, study]
    centre: [4, 1, 1.05]
    width_m: 0.9
    height_m: 2.1
    door: {material: door_solid_sealed, hinge: right, angle_deg: {0: 90, 2.5: 0}}
sources:
  - {name: radio, position: [6, 4, 1.2]}
listeners:
  - {name: desk, position: [2, 3, 1.6]}
