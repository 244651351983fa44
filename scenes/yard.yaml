# A shot in a yard of 30 x 20 m between brick walls 6 m high, with a gateway and no roof. Sound
# slaps back from the walls, but too much leaves by the sky for a true reverberation.
#
#   thruwall probe yard --plot yard.png
#   thruwall render yard --listener guard --reflections -o yard.wav
thruwall: 1
solids:
  - {name: ground, material: concrete_150mm, box: {min: [-0.2, -0.2, -0.15], max: [30.2, 20.2, 0]}}
  - {name: west,   material: brick_203mm, box: {min: [-0.2, -0.2, 0], max: [0, 20.2, 6]}}
  - {name: east,   material: brick_203mm, box: {min: [30, -0.2, 0], max: [30.2, 20.2, 6]}}
  - {name: north,  material: brick_203mm, box: {min: [0, 20, 0], max: [30, 20.2, 6]}}
  # The gateway is the gap between two walls. A ray that meets nothing has escaped.
  - {name: south_1, material: brick_203mm, box: {min: [0, -0.2, 0], max: [18, 0, 6]}}
  - {name: south_2, material: brick_203mm, box: {min: [22, -0.2, 0], max: [30, 0, 6]}}
sources:
  # One click, once. Give `signal` a file of a dry shot to hear a real one.
  - {name: shot, position: [8, 9, 1.5], signal: impulse, loop: false}
listeners:
  - {name: guard, position: [12, 11, 1.6], yaw_deg: 180}
