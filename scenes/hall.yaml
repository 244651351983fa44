# A shot in a brick hall of 24 x 14 x 8 m, with a timber floor, a band of windows and a stage
# curtain. The far walls answer late enough to be heard as echoes.
#
#   thruwall probe hall --plot hall.png
#   thruwall probe hall --set solids.curtain=null
#   thruwall render hall --listener stalls --reflections --reverb --duration 3 -o hall.wav
#   thruwall decay hall.wav
thruwall: 1
settings:
  air_absorption: true # in a room this large the air shortens the treble's decay
materials:
  # A lining of your own needs its absorption. These figures are an example, not a product's.
  - name: ceiling_panels
    loss_db: 30
    absorption: {125: 0.25, 250: 0.3, 500: 0.35, 1000: 0.4, 2000: 0.4, 4000: 0.35}
solids:
  - {name: floor,   material: timber_floor,   box: {min: [-0.2, -0.2, -0.2], max: [24.2, 14.2, 0]}}
  - {name: ceiling, material: ceiling_panels, box: {min: [-0.2, -0.2, 8], max: [24.2, 14.2, 8.2]}}
  - {name: west,    material: brick_203mm,    box: {min: [-0.2, -0.2, 0], max: [0, 14.2, 8]}}
  - {name: east,    material: brick_203mm,    box: {min: [24, -0.2, 0], max: [24.2, 14.2, 8]}}
  - {name: north,   material: brick_203mm,    box: {min: [0, 14, 0], max: [24, 14.2, 8]}}
  - {name: south,   material: brick_203mm,    box: {min: [0, -0.2, 0], max: [24, 0, 5]}}
  - {name: windows, material: glass_6mm,      box: {min: [0, -0.006, 5], max: [24, 0, 8]}}
  # A lining is a thin box that stands in front of its wall.
  - {name: curtain, material: curtain,        box: {min: [0, 1, 0], max: [0.02, 13, 7]}}
sources:
  # One click, once. Give `signal` a file of a dry shot to hear a real one.
  - {name: shot, position: [4, 6, 1.5], signal: impulse, loop: false}
listeners:
  - {name: stalls, position: [10, 8, 1.6], yaw_deg: 180}
