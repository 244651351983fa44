# The door of reference/diffraction: an opening of 0.9 by 2.1 m in a thin, rigid wall with no floor.
# Only wavelengths matter, so at this speed the octave at 125 Hz is the tables' octave round 177 Hz
# at 343 m/s, and that at 500 Hz is the one round 705 Hz.
thruwall: 1
settings: {speed_of_sound_m_s: 243.9}
materials: [{name: rigid, loss_db: 100, absorption: 0}]
solids:
  - {name: left,  material: rigid, box: {min: [-50, -0.001, -50], max: [-0.45, 0.001, 50]}}
  - {name: right, material: rigid, box: {min: [0.45, -0.001, -50], max: [50, 0.001, 50]}}
  - {name: above, material: rigid, box: {min: [-0.45, -0.001, 2.1], max: [0.45, 0.001, 50]}}
  - {name: below, material: rigid, box: {min: [-0.45, -0.001, -50], max: [0.45, 0.001, 0]}}
sources: [{name: source, position: [0, -2, 1.5]}]
listeners: [{name: listener, position: [0, 2, 1.5]}]
