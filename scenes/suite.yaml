# A laboratory's transmission suite: two hard rooms of 50 and 55 m3, and 10 m2 of partition between
# them. Each has three microphones, all over 2 m from the loudspeaker. docs/rooms.md measures the
# partition in it, as a laboratory would.
#
#   thruwall trace suite --table rooms
#   thruwall render suite --listener receiving_1 --reverb --duration 10 -o receiving_1.wav
thruwall: 1

materials:
  - {name: shell, loss_db: 80, absorption: 0.05, description: Heavy and hard on all sides}

solids:
  - {name: partition, material: stud_wood_insulated, thickness: reference,
     box: {min: [5, 0, 0], max: [5.116, 4, 2.5]}}
  - {name: floor,   material: shell, box: {min: [-0.3, -0.3, -0.3], max: [10.916, 4.3, 0]}}
  - {name: ceiling, material: shell, box: {min: [-0.3, -0.3, 2.5], max: [10.916, 4.3, 2.8]}}
  - {name: south,   material: shell, box: {min: [-0.3, -0.3, 0], max: [10.916, 0, 2.5]}}
  - {name: north,   material: shell, box: {min: [-0.3, 4, 0], max: [10.916, 4.3, 2.5]}}
  - {name: west,    material: shell, box: {min: [-0.3, 0, 0], max: [0, 4, 2.5]}}
  - {name: east,    material: shell, box: {min: [10.616, 0, 0], max: [10.916, 4, 2.5]}}

rooms:
  - {name: sending,   box: {min: [0, 0, 0], max: [5, 4, 2.5]}}
  - {name: receiving, box: {min: [5.116, 0, 0], max: [10.616, 4, 2.5]}}

sources:
  - {name: speaker, position: [0.7, 0.8, 1.1], gain_db: -12}

listeners:
  - {name: sending_1,   position: [3.2, 1.2, 1.4]}
  - {name: sending_2,   position: [2.1, 3.1, 1.7]}
  - {name: sending_3,   position: [3.9, 2.8, 0.9]}
  - {name: receiving_1, position: [6.4, 2.9, 1.5]}
  - {name: receiving_2, position: [7.9, 1.1, 1.0]}
  - {name: receiving_3, position: [9.5, 2.5, 1.7]}
