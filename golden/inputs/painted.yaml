# A soundmap of 4 by 2 grey pixels, darkest at the left.
thruwall: 1
settings: {model: soundmap}
sources:
  - name: radio
    position: [7, 2, 1.2]
    soundmap: {image: painted.png, box: {min: [0, 0, 0], max: [8, 4, 3]}}
listeners:
  - {name: desk, position: [2, 3, 1.6]}
