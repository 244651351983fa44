# A twelve-sided booth round a speaker. One side is open, and each of the others is a different
# construction at its tested thickness, with a listener and a placard before it.
#
#   thruwall check booth
thruwall: 1

sources:
  - {name: speaker, position: [0, 0, 1.2], signal: pink}

# Each side is a box 2 m from the speaker, turned about its own centre to face it.
solids:
  - name: curtain
    material: curtain
    box: {min: [1.7315, 0.47, 0], max: [1.7325, 1.53, 2.4]}
    yaw_deg: 30
  - name: hollow_door
    material: door_hollow
    box: {min: [0.97777, 1.202, 0], max: [1.02222, 2.262, 2.4]}
    yaw_deg: 60
  - name: plywood
    material: plywood_12mm
    box: {min: [-0.006, 1.47, 0], max: [0.006, 2.53, 2.4]}
    yaw_deg: 90
  - name: gypsum
    material: gypsum_sheet
    box: {min: [-1.00635, 1.202, 0], max: [-0.99365, 2.262, 2.4]}
    yaw_deg: 120
  - name: glass
    material: glass_6mm
    box: {min: [-1.735, 0.47, 0], max: [-1.729, 1.53, 2.4]}
    yaw_deg: 150
  - name: double_glazing
    material: double_glazing_4_16_4
    box: {min: [-2.012, -0.53, 0], max: [-1.988, 0.53, 2.4]}
    yaw_deg: 180
  - name: solid_door
    material: door_solid_sealed
    box: {min: [-1.7545, -1.53, 0], max: [-1.7095, -0.47, 2.4]}
    yaw_deg: 210
  - name: stud_wall
    material: stud_wood_insulated
    box: {min: [-1.058, -2.262, 0], max: [-0.942, -1.202, 2.4]}
    yaw_deg: 240
  - name: resilient_wall
    material: stud_wood_resilient
    box: {min: [-0.0645, -2.53, 0], max: [0.0645, -1.47, 2.4]}
    yaw_deg: 270
  - name: brick
    material: brick_95mm
    box: {min: [0.9525, -2.262, 0], max: [1.0475, -1.202, 2.4]}
    yaw_deg: 300
  - name: concrete
    material: concrete_150mm
    box: {min: [1.657, -1.53, 0], max: [1.807, -0.47, 2.4]}
    yaw_deg: 330

# A placard is a material, a map from bands to dB, or one number for every band.
listeners:
  - {name: open, position: [3, 0, 1.2], yaw_deg: 180, placard: 0}
  - {name: curtain, position: [2.598, 1.5, 1.2], yaw_deg: 210, placard: curtain}
  - {name: hollow_door, position: [1.5, 2.598, 1.2], yaw_deg: 240, placard: door_hollow}
  - {name: plywood, position: [0, 3, 1.2], yaw_deg: 270, placard: plywood_12mm}
  - {name: gypsum, position: [-1.5, 2.598, 1.2], yaw_deg: 300, placard: gypsum_sheet}
  - {name: glass, position: [-2.598, 1.5, 1.2], yaw_deg: 330, placard: glass_6mm}
  - {name: double_glazing, position: [-3, 0, 1.2], yaw_deg: 0, placard: double_glazing_4_16_4}
  - {name: solid_door, position: [-2.598, -1.5, 1.2], yaw_deg: 30, placard: door_solid_sealed}
  - {name: stud_wall, position: [-1.5, -2.598, 1.2], yaw_deg: 60, placard: stud_wood_insulated}
  - {name: resilient_wall, position: [0, -3, 1.2], yaw_deg: 90, placard: stud_wood_resilient}
  - {name: brick, position: [1.5, -2.598, 1.2], yaw_deg: 120, placard: brick_95mm}
  - {name: concrete, position: [2.598, -1.5, 1.2], yaw_deg: 150, placard: concrete_150mm}
